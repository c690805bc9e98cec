#include "app/python/native/calls.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>

#include "core/base/installation.h"
#include "core/base/parallel.h"

namespace tdscope::python {
namespace {

using namespace std::chrono_literals;

/// A fork waits for the calls that are under way, and later ones wait for it. Its child would otherwise inherit locks
/// that nobody releases.
class ForkGate {
 public:
  void lock() {
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return m_forks == 0; });
    ++m_calls;
  }
  void unlock() {
    const std::lock_guard lock(m_mutex);
    if (--m_calls == 0 && m_forks > 0) m_changed.notify_all();
  }
  void close() {
    std::unique_lock lock(m_mutex);
    ++m_forks;
    m_changed.wait(lock, [this] { return m_calls == 0; });
  }
  void open() {
    const std::lock_guard lock(m_mutex);
    --m_forks;
    m_changed.notify_all();
  }

 private:
  std::mutex m_mutex;
  std::condition_variable m_changed;
  int m_calls = 0;
  int m_forks = 0;
};

struct AskedPrompt {
  Prompt prompt;
  std::promise<std::optional<std::string>> reply;
};

/// Never destroyed, since Python's daemon threads outlive main. A fork's child makes a new one.
struct ProcessState {
  ForkGate gate;
  std::shared_ptr<Connections> connections;
  std::mutex promptMutex;
  std::deque<AskedPrompt> prompts;
};
ProcessState* state = new ProcessState;
nb::handle progressClass;

/// Before Python 3.14, a daemon thread that wants the GIL during shutdown is unwound, which C++ cannot survive. It
/// stays here instead, as it does in later versions.
void retakeGil(PyThreadState* thread) {
  struct Stay {
    bool isUnwinding = true;
    ~Stay() {
      while (isUnwinding) ::pause();  // NOLINT(bugprone-infinite-loop)
    }
  } stay;
  PyEval_RestoreThread(thread);
  stay.isUnwinding = false;
}

void withoutGil(FunctionRef<void()> work) {
  PyThreadState* thread = PyEval_SaveThread();
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  retakeGil(thread);
  if (failure) std::rethrow_exception(failure);
}

void throughGate(FunctionRef<void()> work) {
  const std::lock_guard pass(state->gate);
  guardAgainstLostPages();
  work();
}

/// For one of the core's threads.
std::optional<std::string> askPython(const Host& /*host*/, const Prompt& prompt, const Job& job) {
  std::unique_lock lock(state->promptMutex);
  auto reply = state->prompts.emplace_back(AskedPrompt{prompt}).reply.get_future();
  lock.unlock();
  while (reply.wait_for(50ms) != std::future_status::ready) job.checkpoint();
  return reply.get();
}

void answerPrompt(nb::handle asker) {
  std::unique_lock lock(state->promptMutex);
  if (state->prompts.empty()) return;
  AskedPrompt asked = std::move(state->prompts.front());
  state->prompts.pop_front();
  lock.unlock();
  const Prompt::Kind kind = asked.prompt.kind;
  const char* name = kind == Prompt::Kind::Secret ? "secret" : (kind == Prompt::Kind::Install ? "install" : "consent");
  try {
    asked.reply.set_value(nb::cast<std::optional<std::string>>(asker(name, asked.prompt.text)));
  } catch (...) {
    asked.reply.set_value(std::nullopt);
    throw;
  }
}

}  // namespace

void runBriefly(FunctionRef<void()> work) {
  withoutGil([&] { throughGate(work); });
}

void runWatched(const char* label, FunctionRef<void(const Job&)> work, nb::handle asker) {
  const std::stop_source stop;
  std::atomic<double> fraction{0};
  const Job job(stop.get_token(), [&fraction](double done) { fraction.store(done, std::memory_order_relaxed); });
  std::future<void> running = std::async(std::launch::async, [&] { throughGate([&] { work(job); }); });
  nb::object progress;
  std::exception_ptr interruption;
  for (bool isDone = false;;) {
    withoutGil([&] { isDone = running.wait_for(50ms) == std::future_status::ready; });
    if (isDone) break;
    if (interruption) continue;  // the work still has to remove what it has half written
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (asker) answerPrompt(asker);
      if (!progress) progress = progressClass(label);
      progress.attr("show")(fraction.load(std::memory_order_relaxed));
    } catch (...) {
      interruption = std::current_exception();
      stop.request_stop();
    }
  }
  if (progress) progress.attr("close")();
  if (interruption) std::rethrow_exception(interruption);
  running.get();
}

void callPython(FunctionRef<void()> call) {
  struct OutsideGate {
    OutsideGate() { state->gate.unlock(); }
    ~OutsideGate() { state->gate.lock(); }
  } const outside;
  const nb::gil_scoped_acquire gil;
  call();
}

std::shared_ptr<Connections> connections() {
  if (!state->connections) {
    const auto tell = [](const std::string& line) { (void)std::fprintf(stderr, "tdscope: %s\n", line.c_str()); };
    state->connections = std::make_shared<Connections>(
        connectTo(), LoginHelp{installation().programFolder + "/tdscope-cli", askPython, tell});
  }
  return state->connections;
}

void bindCalls(nb::module_& module) {
  module.def("configure", [](const std::string& programs, const std::string& libraries, nb::object progress) {
    setInstallation({programs, libraries});
    progressClass = progress.release();
  });
  module.def("before_fork", [] { withoutGil([] { state->gate.close(); }); });
  module.def("after_fork_in_parent", [] { state->gate.open(); });
  module.def("after_fork_in_child", [] {
    state = new ProcessState;
    leaveWorkerThreadsBehind();
  });
}

}  // namespace tdscope::python
