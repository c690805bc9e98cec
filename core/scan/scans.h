#pragma once
#include <functional>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/scan/executor.h"
#include "core/scan/result_cache.h"
#include "core/tensor/reading/scan_plan.h"

namespace tdscope {

enum class Caching : std::uint8_t { AlwaysRead, Cached };

/// Collects scans that do not depend on each other, so that an executor can run them together: small ones side by side,
/// and all in one round of a cluster. A cheap handle, for one thread, until the function that was given it returns.
///
///     runScans(context, job, [&](const Scans& scans) {
///       scans.add(Scan{leaf, StatisticsOf()}, [&](Statistics found, const Scans& next) { ... });
///     });
class Scans {
 public:
  using OnError = std::function<void(const Error&)>;

  Scans(ScanContext& context, ScanTasks& tasks, Job job, std::shared_ptr<const OnError> onError = {})
      : m_context(&context), m_tasks(&tasks), m_job(std::move(job)), m_onError(std::move(onError)) {}

  [[nodiscard]] ScanContext& context() const { return *m_context; }
  [[nodiscard]] const Job& job() const { return m_job; }

  /// The same, with a part of the progress, as in Job::part().
  [[nodiscard]] Scans part(double weight, double total) const { return withProgressOf(m_job.part(weight, total)); }
  [[nodiscard]] Scans withProgressOf(Job job) const { return {*m_context, *m_tasks, std::move(job), m_onError}; }
  /// Calls `add` with scans whose errors go to `onError`, on any thread, and so fail no other. That covers `add`
  /// itself, and all that follows from those scans.
  void catching(OnError onError, FunctionRef<void(const Scans&)> add) const {
    const Scans guarded(*m_context, *m_tasks, m_job, std::make_shared<const OnError>(std::move(onError)));
    guarded.guard([&] { add(guarded); });
  }

  /// `then(result, next)` is called later, on any thread, and may add scans to `next`. This scan takes `share` of the
  /// progress, and they take the rest.
  template <Caching How = Caching::AlwaysRead, typename AnyScan, typename Then>
  void add(AnyScan scan, Then then, double share = 1) const {
    (void)kIsRegistered<AnyScan>;
    m_tasks->push_back(std::make_unique<Task<AnyScan, How>>(std::move(scan), std::move(then), share, *this));
  }

 private:
  template <typename AnyScan, Caching How>
  class Task;

  template <typename AnyScan>
  static std::string runParts(std::string_view value, ScanContext& context, const ScanCut& cut, Range parts,
                              const Job& job) {
    const auto scan = deserialised<AnyScan>(value);
    std::optional<std::decay_t<decltype(scan.input.resolve(context))>> values;
    decltype(scan.aggregate.plan(*values)) plan;
    try {
      plan = scan.aggregate.plan(values.emplace(scan.input.resolve(context)));
    } catch (const Error& error) {
      // The coordinator could plan it, so the fault is this machine's, and not the data's.
      throw Error(ErrorKind::Io, error.cause(), error.file(), error.key());
    }
    return serialised(plan.runParts(cut, parts, job));
  }
  template <typename AnyScan>
  static inline const bool kIsRegistered = registerScanType(typeid(AnyScan).name(), runParts<AnyScan>);

  void guard(FunctionRef<void()> work) const {
    try {
      work();
    } catch (const Error& error) {
      if (!m_onError) throw;
      (*m_onError)(error);
    }
  }

  ScanContext* m_context;
  ScanTasks* m_tasks;
  Job m_job;
  std::shared_ptr<const OnError> m_onError;
};

template <typename AnyScan, Caching How>
class Scans::Task final : public ScanTask {
 public:
  using Result = typename AnyScan::Result;

  Task(AnyScan scan, std::function<void(Result, const Scans&)> then, double share, Scans place)
      : m_scan(std::move(scan)), m_then(std::move(then)), m_share(share), m_place(std::move(place)) {}

  [[nodiscard]] std::string key() const override { return scanKeyOf(m_scan); }

  [[nodiscard]] std::int64_t byteSize() override {
    try {
      if constexpr (std::is_same_v<Values, Tensor>) {
        return std::min(values().byteSize(), kLargeTaskBytes) *
               std::min(values().source()->bytesReadEach(), kLargeTaskBytes);
      } else if constexpr (requires(Values each) { each.byteSize(); }) {
        return values().byteSize();
      } else {
        return kLargeTaskBytes;
      }
    } catch (const Error&) {
      return 0;
    }
  }

  [[nodiscard]] std::optional<ScanCut> cut() override {
    try {
      if constexpr (How == Caching::Cached) m_cached = CachedScan(m_place.context(), m_scan).find();
      if (!m_cached) return m_scan.aggregate.plan(values()).cut;
    } catch (const Error&) {
      return std::nullopt;
    }
    return std::nullopt;
  }

  [[nodiscard]] ScanTasks finish(const std::optional<ShardStates>& states) override {
    m_place.job().checkpoint();
    ScanTasks following;
    m_place.m_tasks = &following;
    const auto compute = [&] { return states ? merged((*states)()) : scanned(); };
    m_place.guard([&] {
      if constexpr (How == Caching::Cached) {
        if (!m_cached) m_cached = CachedScan(m_place.context(), m_scan).get(compute);
        m_then(*m_cached, m_place.part(1 - m_share, 1));
      } else {
        m_then(compute(), m_place.part(1 - m_share, 1));
      }
    });
    return following;
  }

 private:
  using Values = std::decay_t<decltype(std::declval<AnyScan>().input.resolve(std::declval<ScanContext&>()))>;
  using Plan = decltype(std::declval<AnyScan>().aggregate.plan(std::declval<const Values&>()));

  const Values& values() {
    if (!m_values) m_values.emplace(m_scan.input.resolve(m_place.context()));
    return *m_values;
  }

  Result scanned() { return m_scan.aggregate.plan(values()).run(m_place.job().part(m_share, 1)); }

  static Result merged(std::vector<std::string> runs) {
    using States = typename decltype(Plan::runParts)::result_type;
    std::optional<typename States::value_type> total;
    for (std::string& run : runs) mergeStates(total, deserialised<States>(std::exchange(run, {})));
    return std::move(total).value().finish();
  }

  AnyScan m_scan;
  std::function<void(Result, const Scans&)> m_then;
  double m_share;
  Scans m_place;
  std::optional<Values> m_values;
  std::shared_ptr<const Result> m_cached;
};

/// Has the job's executor run the scans that `add` collects, and all that follow from them. Blocks, and throws Error
/// and Cancelled.
inline void runScans(ScanContext& context, const Job& job, FunctionRef<void(const Scans&)> add) {
  ScanTasks tasks;
  add(Scans(context, tasks, job));
  if (ScanExecutor* executor = job.scans().executor) return executor->run(std::move(tasks));
  runOnThreads(std::move(tasks));
}

/// The same for one.
template <Caching How = Caching::AlwaysRead, typename AnyScan>
[[nodiscard]] typename AnyScan::Result runScan(ScanContext& context, AnyScan scan, const Job& job) {
  std::optional<typename AnyScan::Result> result;
  runScans(context, job, [&](const Scans& scans) {
    scans.add<How>(std::move(scan), [&](typename AnyScan::Result found, const Scans&) { result = std::move(found); });
  });
  return std::move(result).value();
}

}  // namespace tdscope
