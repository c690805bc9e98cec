#pragma once
#include <chrono>
#include <exception>
#include <mutex>
#include <stop_token>

#include "core/operations/operation.h"

namespace tdscope::cli {

/// What every command takes.
struct ConsoleOptions {
  bool json = false;
  bool csv = false;
  bool reuses = false;
  std::optional<std::int64_t> slurmTasks;
  std::string slurmArguments;
  std::string remotePrefix;
  bool installsRemote = false;  ///< Upload the bundle without asking.
};

/// Answers go to standard output; messages, and a progress bar if that is a terminal, to standard error. ssh asks for
/// passwords on the terminal itself.
class Console final : public FrontEnd {
 public:
  /// Whoever read our output has stopped, as `head` does. Not worth a message.
  struct Closed : std::exception {};

  Console(ConsoleOptions options, std::stop_token stop);
  ~Console() override;

  [[nodiscard]] Form form() const override;
  /// JSON also gets any guesses, and with --reuse `reused`. Throws Closed, or Error if it cannot be written.
  void present(const Answer& answer) override;
  /// One line; anything in it that could act on a terminal is escaped.
  void tell(Message kind, const std::string& sentence) override;
  void tellError(const Error& error) override;
  /// It stops at Ctrl-C and, if it takes a while, shows a bar.
  [[nodiscard]] Job job(std::string activity) override;
  [[nodiscard]] Connections& connections() override;
  [[nodiscard]] Route route() const override { return Route::fromEnvironment(m_options.remotePrefix); }

  /// Tells how old they are, if the answer rests on any.
  void tellOfKeptScans();
  /// Tells why the command could not be done, in JSON too if that was asked for.
  void fail(const Error& error);
  void fail(std::string_view message);

 private:
  using Clock = std::chrono::steady_clock;

  void print(std::string_view text);
  void printJson(const Answer& answer, Answer::Print print) const;
  void say(std::string_view printableLines);
  /// Asks a question of printable lines. False, with nothing asked, where there is no terminal. Throws Cancelled.
  [[nodiscard]] bool confirm(const std::string& question);
  void drawBar(const std::string& label, std::optional<double> fraction);
  void eraseBar();

  ConsoleOptions m_options;
  std::stop_token m_stop;
  std::mutex m_barMutex;
  Clock::time_point m_nextDraw;
  bool m_barShown = false;
  std::string m_queue;
  double m_fraction = 0;
  std::optional<std::int64_t> m_keptAt;
  std::vector<std::string> m_guesses;
  std::optional<Connections> m_connections;
};

}  // namespace tdscope::cli
