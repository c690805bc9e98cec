#include "app/cli/console.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "core/base/error.h"
#include "core/base/range.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

constexpr std::chrono::milliseconds kBarInterval{100};

bool put(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

}  // namespace

Console::Console(bool json, bool csv, ScanOptions scans, std::stop_token stop)
    : m_json(json),
      m_csv(csv),
      m_scans(std::move(scans)),
      m_stop(std::move(stop)),
      m_nextDraw(Clock::now() + kBarInterval) {}

Console::~Console() { eraseBar(); }

Job Console::job(std::string label) {
  const bool showsBar = ::isatty(STDERR_FILENO) != 0;
  Job job = showsBar ? Job(m_stop, [this, label](double fraction) { drawBar(label, fraction); }) : Job(m_stop);
  if (!m_scans.reuses && m_scans.shards == 0) return job;
  return job.with({m_scans, [this, showsBar, text = std::move(label)](const ScanNews& news) {
                     std::unique_lock lock(m_barMutex);
                     if (news.keptAt) m_keptAt = std::min(m_keptAt.value_or(*news.keptAt), *news.keptAt);
                     if (!news.queue || !showsBar) return;
                     m_queue = printableUpTo(*news.queue, 60);
                     m_nextDraw = Clock::now();
                     lock.unlock();
                     drawBar(text, std::nullopt);
                   }});
}

void Console::print(std::string_view text) {
  eraseBar();
  if (put(stdout, text)) return;
  if (errno == EPIPE) throw Closed();
  throw systemError(errno, "be written", "standard output");
}

void Console::addRemarks(Json& json) const {
  if (!m_guesses.empty()) json.add("guesses", m_guesses);
  if (m_scans.reuses) json.add("reused", m_keptAt.has_value());
  if (m_keptAt) json.add("scanned_at", *m_keptAt);
}

void Console::tellOfKeptScans() {
  if (m_keptAt) tell("this rests on a scan made " + formatAge(*m_keptAt) + " ago; without --reuse, it reads again");
}

void Console::printJson(Json json) {
  addRemarks(json);
  print(json.dump() + "\n");
}

void Console::printJson(Json json, const std::string& listName, std::int64_t count,
                        FunctionRef<Json(std::int64_t)> item) {
  addRemarks(json);
  const std::string withEmptyList = json.add(listName, Json::Array()).dump();
  constexpr std::string_view kEnd = "]}";
  print(std::string_view(withEmptyList).substr(0, withEmptyList.size() - kEnd.size()));
  printEach(count, [&](std::int64_t i) { return (i > 0 ? "," : "") + item(i).dump(); });
  print(std::string(kEnd) + "\n");
}

void Console::printEach(std::int64_t count, FunctionRef<std::string(std::int64_t)> text) {
  std::string pending;
  for (std::int64_t i = 0; i < count; ++i) {
    pending += text(i);
    if (std::ssize(pending) < 64 * kKiB) continue;
    Job(m_stop).checkpoint();
    print(pending);
    pending.clear();
  }
  print(pending);
}

void Console::tellGuess(const std::string& sentence) {
  if (std::ranges::count(m_guesses, sentence) > 0) return;
  m_guesses.push_back(sentence);
  tell(sentence);
}

void Console::tellWarnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) tell("warning: " + warning);
}

void Console::tell(std::string_view message) {
  eraseBar();
  put(stderr, fmt::format("tdscope-cli: {}\n", printable(message)));
}

bool Console::confirm(const std::string& question) {
  if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDERR_FILENO) == 0) return false;
  eraseBar();
  put(stderr, question + " [y/N] ");
  // Ctrl-C goes to another thread, and so would not end a read.
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; ::poll(&input, 1, 50) <= 0;) Job(m_stop).checkpoint();
  std::array<char, 256> reply{};
  return ::read(STDIN_FILENO, reply.data(), reply.size()) > 0 && (reply[0] == 'y' || reply[0] == 'Y');
}

void Console::fail(std::string_view message) {
  tell(message);
  if (m_json) put(stdout, Json(Json::Object{{"error", message}}).dump() + "\n");
}

std::string Console::tellOfLoss(const Error& refusal) {
  const std::string message = refusal.what() + std::string("\nTo accept that, add --allow-loss.");
  eraseBar();
  put(stderr, "tdscope-cli: " + printableLines(message) + "\n");
  return message;
}

void Console::failAtLoss(const Error& refusal) {
  const std::string message = tellOfLoss(refusal);
  if (m_json) put(stdout, Json(Json::Object{{"error", message}}).dump() + "\n");
}

void Console::drawBar(const std::string& label, std::optional<double> fraction) {
  const std::unique_lock lock(m_barMutex, std::try_to_lock);
  if (lock && fraction) m_fraction = *fraction;
  if (!lock || Clock::now() < m_nextDraw) return;
  m_nextDraw = Clock::now() + kBarInterval;
  const std::size_t width = m_queue.empty() ? 30 : 10;
  const std::string filled(static_cast<std::size_t>(m_fraction * static_cast<double>(width)), '#');
  put(stderr, fmt::format("\r{} [{:-<{}}] {:3.0f}%{}\x1b[K", label, filled, width, m_fraction * 100,
                          m_queue.empty() ? "" : " " + m_queue));
  m_barShown = true;
}

void Console::eraseBar() {
  const std::lock_guard lock(m_barMutex);
  if (m_barShown) put(stderr, "\r\x1b[K");
  m_barShown = false;
}

}  // namespace tdscope::cli
