#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <typeinfo>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/serial/archive.h"

namespace tdscope {

/// A pass over some of a dataset's values, as plain data. Any process that can open the dataset can run any of its
/// parts.
///
/// The input has `resolve(ScanContext&)`, which gives the tensors and reads next to nothing. If the result is to be
/// cached, it has `origin(ScanContext&)` too. The aggregate holds the parameters, names its `Result`, and has
/// `plan(tensors)`, which gives a ScanPlan. That plan may refer to both.
template <typename Input, typename Aggregate>
struct Scan {
  using Result = typename Aggregate::Result;

  Input input;
  Aggregate aggregate;
};

template <typename Input, typename Aggregate>
Scan(Input, Aggregate) -> Scan<Input, Aggregate>;

/// Its type, a zero byte, and its value. Shards run a scan from this, and both caches file its result under it.
template <typename Value>
[[nodiscard]] std::string scanKeyOf(const Value& value) {
  return std::string(typeid(Value).name()).append(1, '\0').append(serialised(value));
}

/// The datasets that a request's scans are of, and what several of their inputs need. Safe on any thread.
class ScanContext {
 public:
  /// `other` is for a comparison. Both must outlive this.
  ScanContext(const Dataset& dataset, Job job, const Dataset* other = nullptr)
      : m_dataset(dataset), m_other(other), m_job(std::move(job)) {}

  [[nodiscard]] const Dataset& dataset() const { return m_dataset; }
  [[nodiscard]] const Dataset& other() const { return *m_other; }
  /// All of the request.
  [[nodiscard]] const Job& job() const { return m_job; }

  /// What `recipe.make(context)` gives, which is then held for equal recipes. A recipe is plain data.
  template <typename Recipe>
  [[nodiscard]] const auto& get(const Recipe& recipe) {
    using Made = decltype(recipe.make(*this));
    std::string key = scanKeyOf(recipe);
    const void* made = find(key);
    if (made == nullptr) made = hold(std::move(key), std::make_shared<const Made>(recipe.make(*this)));
    return *static_cast<const Made*>(made);
  }
  /// For a caller that has it already.
  template <typename Recipe>
  void set(const Recipe& recipe, decltype(recipe.make(std::declval<ScanContext&>())) made) {
    hold(scanKeyOf(recipe), std::make_shared<const decltype(made)>(std::move(made)));
  }

 private:
  const void* find(const std::string& key) {
    const std::lock_guard lock(m_mutex);
    const auto found = m_made.find(key);
    return found != m_made.end() ? found->second.get() : nullptr;
  }
  /// Nothing is made under the lock, so two threads may race. The first one's counts.
  const void* hold(std::string key, std::shared_ptr<const void> made) {
    const std::lock_guard lock(m_mutex);
    return m_made.emplace(std::move(key), std::move(made)).first->second.get();
  }

  const Dataset& m_dataset;
  const Dataset* m_other;
  Job m_job;
  std::mutex m_mutex;
  std::map<std::string, std::shared_ptr<const void>> m_made;
};

/// What else a cached result depends on than its scan's key.
struct ScanOrigin {
  SourcePtr source;     ///< Of the stored leaf. With none, the result is of all of the dataset, and only kept on disk.
  std::string details;  ///< How the dataset lays that out.
  bool isLong = false;  ///< The scan takes long enough to be worth keeping on disk.
};

inline constexpr std::int64_t kLongScanBytes = 32 * kMiB;

/// Also whether a draft is worth showing meanwhile.
[[nodiscard]] inline bool isLongScan(const Tensor& values) { return values.bounds().size() > kLongScanBytes; }

}  // namespace tdscope
