#pragma once
#include <unistd.h>

#include <memory>
#include <optional>

#include "app/python/native/conversions.h"
#include "core/base/function_ref.h"
#include "core/remote/connections.h"

namespace tdscope::python {

// How a Python thread calls the service. Each of these is entered with the GIL, and runs `work` without it.

/// On this thread, for work of microseconds, or work that needs neither a progress line nor Ctrl-C.
void runBriefly(FunctionRef<void()> work);
/// On another thread. This one shows its progress, answers a login's prompts with `asker` if that is given, and stops
/// it when a signal handler raises.
void runWatched(const char* label, FunctionRef<void(const Job&)> work, nb::handle asker = {});

/// runWatched(), for work that has a result.
template <typename Work>
[[nodiscard]] auto watched(const char* label, const Work& work, nb::handle asker = {}) {
  std::optional<std::invoke_result_t<Work, const Job&>> result;
  runWatched(
      label, [&](const Job& job) { result.emplace(work(job)); }, asker);
  return std::move(*result);
}

/// For the work of runWatched(): runs `call` with the GIL. It may fork, as an executor does for its workers.
void callPython(FunctionRef<void()> call);

/// This process's own. Call it with the GIL.
[[nodiscard]] std::shared_ptr<Connections> connections();

/// Holds what a fork's child must not destroy: that would wait for threads that it lacks, or remove its parent's files.
template <typename Value>
class OfProcess {
 public:
  explicit OfProcess(Value value) : m_value(std::make_unique<const Value>(std::move(value))) {}
  OfProcess(OfProcess&&) noexcept = default;
  ~OfProcess() {
    if (isInherited()) (void)m_value.release();
  }

  [[nodiscard]] bool isInherited() const { return m_maker != ::getpid(); }
  const Value& operator*() const { return *m_value; }
  const Value* operator->() const { return m_value.get(); }

 private:
  std::unique_ptr<const Value> m_value;
  pid_t m_maker = ::getpid();
};

void bindCalls(nb::module_& module);

}  // namespace tdscope::python
