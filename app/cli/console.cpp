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

std::string describeFailure(const Error& error) {
  return error.what() + std::string(error.kind() == ErrorKind::Lossy ? "\nTo accept that, add --allow-loss." : "");
}

}  // namespace

Console::Console(ConsoleOptions options, std::stop_token stop)
    : m_options(std::move(options)), m_stop(std::move(stop)), m_nextDraw(Clock::now() + kBarInterval) {}

Console::~Console() {
  m_connections.reset();
  eraseBar();
}

FrontEnd::Form Console::form() const {
  if (m_options.json) return Form::Json;
  return m_options.csv ? Form::Csv : Form::Text;
}

Connections& Console::connections() {
  if (m_connections) return *m_connections;
  const auto offer = [this](const Host&, const Prompt& prompt, const Job&) {
    return m_options.installsRemote || confirm(prompt.text) ? std::optional<std::string>("yes") : std::nullopt;
  };
  return m_connections.emplace(
      connectTo(), LoginHelp{.ask = offer, .tell = [this](const std::string& line) { say(printable(line)); }});
}

Job Console::job(std::string activity) {
  const bool showsBar = ::isatty(STDERR_FILENO) != 0;
  Job job = showsBar ? Job(m_stop, [this, activity](double fraction) { drawBar(activity, fraction); }) : Job(m_stop);
  if (!m_options.reuses && !m_options.slurmTasks) return job;
  const ScanOptions scans{m_options.reuses, m_options.slurmTasks.value_or(0), m_options.slurmArguments};
  return job.with({scans, [this, showsBar, text = std::move(activity)](const ScanNews& news) {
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

void Console::present(const Answer& answer) {
  // A table may be too long to hold.
  std::string pending;
  const auto add = [&](std::string_view text) {
    pending += text;
    if (std::ssize(pending) < 64 * kKiB) return;
    Job(m_stop).checkpoint();
    print(pending);
    pending.clear();
  };
  if (m_options.json) {
    printJson(answer, add);
  } else if (m_options.csv) {
    add(Sheet{answer.table->titles()}.asCsv());
    for (std::size_t row = 0; row < answer.table->rowCount(); ++row) add(csvLine(answer.table->cells(row)));
  } else if (answer.text) {
    answer.text(add);
  } else if (answer.table) {
    add(renderSheet(answer.table->sheet()));
  }
  print(pending);
}

void Console::printJson(const Answer& answer, Answer::Print print) const {
  Json json = answer.fields();
  if (!m_guesses.empty() && json.find("guesses") == nullptr) json.add("guesses", m_guesses);
  if (m_options.reuses) json.add("reused", m_keptAt.has_value());
  if (m_keptAt) json.add("scanned_at", *m_keptAt);
  if (!answer.table || answer.table->name().empty()) return print(json.dump() + "\n");
  const std::string withEmptyList = json.add(answer.table->name(), Json::Array()).dump();
  constexpr std::string_view kEnd = "]}";
  print(std::string_view(withEmptyList).substr(0, withEmptyList.size() - kEnd.size()));
  for (std::size_t row = 0; row < answer.table->rowCount(); ++row)
    print((row > 0 ? "," : "") + answer.table->item(row).dump());
  print(std::string(kEnd) + "\n");
}

void Console::tell(Message kind, const std::string& sentence) {
  if (kind == Message::Guess) {
    if (std::ranges::count(m_guesses, sentence) > 0) return;
    m_guesses.push_back(sentence);
  }
  say((kind == Message::Warning ? "warning: " : "") + printable(sentence));
}

void Console::tellError(const Error& error) {
  say(error.kind() == ErrorKind::Lossy ? printableLines(describeFailure(error)) : printable(error.what()));
}

void Console::tellOfKeptScans() {
  if (m_keptAt) say("this rests on a scan made " + formatAge(*m_keptAt) + " ago; without --reuse, it reads again");
}

void Console::say(std::string_view printableLines) {
  eraseBar();
  put(stderr, fmt::format("tdscope-cli: {}\n", printableLines));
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

void Console::fail(const Error& error) {
  tellError(error);
  if (m_options.json) put(stdout, Json(Json::Object{{"error", describeFailure(error)}}).dump() + "\n");
}

void Console::fail(std::string_view message) { fail(Error(ErrorKind::Io, std::string(message))); }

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
