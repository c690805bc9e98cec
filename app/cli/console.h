#pragma once
#include <chrono>
#include <exception>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/function_ref.h"
#include "core/base/job.h"
#include "core/serial/json.h"

namespace tdscope::cli {

/// Results go to standard output; messages, and a progress bar if that is a terminal, to standard error.
class Console {
 public:
  /// Whoever read our output has stopped, as `head` does. Not worth a message.
  struct Closed : std::exception {};

  Console(bool json, bool csv, ScanOptions scans, std::stop_token stop);
  ~Console();

  [[nodiscard]] bool wantsJson() const { return m_json; }
  [[nodiscard]] bool wantsCsv() const { return m_csv; }
  /// A job that stops at Ctrl-C and, if it takes a while, shows a bar under this label.
  [[nodiscard]] Job job(std::string label);

  /// `text` must be printable already. Throws Closed, or Error if it cannot be written.
  void print(std::string_view text);
  /// An object, to which any guesses are added, and with --reuse `reused`.
  void printJson(Json json);
  /// The same with one more member, a list that is made and printed a few items at a time.
  void printJson(Json json, const std::string& listName, std::int64_t count, FunctionRef<Json(std::int64_t)> item);
  /// Lines that are made and printed a few at a time.
  void printEach(std::int64_t count, FunctionRef<std::string(std::int64_t)> text);
  /// Tells of something guessed that the answer rests on. The JSON lists it under `guesses`.
  void tellGuess(const std::string& sentence);
  /// Tells how old they are, if the answer rests on any.
  void tellOfKeptScans();
  void tellWarnings(const std::vector<std::string>& warnings);
  /// One line on standard error; anything in it that could act on a terminal is escaped.
  void tell(std::string_view message);
  /// Asks a question of printable lines. False, with nothing asked, where there is no terminal. Throws Cancelled.
  [[nodiscard]] bool confirm(const std::string& question);
  /// Tells why the command could not be done, in JSON too if that was asked for.
  void fail(std::string_view message);
  /// Lists what a write would lose, and says how to allow that. Returns the same as one text.
  std::string tellOfLoss(const Error& refusal);
  void failAtLoss(const Error& refusal);

 private:
  using Clock = std::chrono::steady_clock;
  void drawBar(const std::string& label, std::optional<double> fraction);
  void eraseBar();
  void addRemarks(Json& json) const;

  bool m_json;
  bool m_csv;
  ScanOptions m_scans;
  std::stop_token m_stop;
  std::mutex m_barMutex;
  Clock::time_point m_nextDraw;
  bool m_barShown = false;
  std::string m_queue;
  double m_fraction = 0;
  std::optional<std::int64_t> m_keptAt;
  std::vector<std::string> m_guesses;
};

}  // namespace tdscope::cli
