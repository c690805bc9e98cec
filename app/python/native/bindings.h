#pragma once
#include "app/python/native/calls.h"
#include "core/service/snapshot.h"

namespace tdscope::python {

/// Python's `Snapshot`. tdscope/_native.pyi describes all that the module has.
class HeldSnapshot {
 public:
  explicit HeldSnapshot(Snapshot snapshot) : m_snapshot(std::move(snapshot)) {}

  /// False in a fork's child, if requests travel: the threads that carry them have stayed behind.
  [[nodiscard]] bool isUsable() const { return m_snapshot->service()->isInThisProcess() || !m_snapshot.isInherited(); }
  /// Throws Error unless it is usable.
  const Snapshot& operator*() const {
    if (!isUsable()) throw Error(ErrorKind::Disconnected, "was opened by another process", m_snapshot->address());
    return *m_snapshot;
  }
  const Snapshot* operator->() const { return &**this; }

 private:
  OfProcess<Snapshot> m_snapshot;
};

/// For a question about the tree, which takes microseconds unless it travels.
template <typename Request>
[[nodiscard]] typename Request::Answer askBriefly(const HeldSnapshot& dataset, const Request& request) {
  if (!dataset->service()->isInThisProcess())
    return watched("Looking", [&](const Job& job) { return dataset->ask(request, job); });
  std::optional<typename Request::Answer> answer;
  runBriefly([&] { answer = dataset->ask(request); });
  return std::move(*answer);
}

using SnapshotClass = nb::class_<HeldSnapshot>;

[[nodiscard]] OpenOptions openOptionsOf(const nb::dict& keywords);

void bindOpening(nb::module_& module, SnapshotClass& snapshot);
void bindOperations(nb::module_& module, SnapshotClass& snapshot);
void bindValues(nb::module_& module, SnapshotClass& snapshot);
void bindSharing(nb::module_& module);

}  // namespace tdscope::python
