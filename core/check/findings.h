#pragma once
#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "core/vocabulary/requests/check.h"

namespace tdscope {

/// The problems that some checks find, in an order that does not depend on which scan ends first. Each scan that runs
/// beside others reports to a part of its own, which is reserved when the scan is added.
class Findings {
 public:
  void add(Problem problem) {
    addLater([problem = std::move(problem)] { return Problems{problem}; });
  }
  /// For what rests on several scans. It is called once all have ended.
  void addLater(std::function<Problems()> find) { m_items.push_back({std::move(find), nullptr}); }
  [[nodiscard]] Findings& reserve() { return *m_items.emplace_back(Item{{}, std::make_unique<Findings>()}).part; }
  /// For a check that could not be finished. It comes last, and no later part counts. Safe on any thread.
  void fail(Problem problem) {
    std::call_once(m_failed, [&] { m_failure = std::move(problem); });
  }

  /// False if it ends in a failure.
  bool appendTo(Problems& problems) const {
    for (const auto& [find, part] : m_items) {
      if (part && !part->appendTo(problems)) return false;
      if (find) std::ranges::move(find(), std::back_inserter(problems));
    }
    if (m_failure) problems.push_back(*m_failure);
    return !m_failure;
  }

 private:
  struct Item {
    std::function<Problems()> find;
    std::unique_ptr<Findings> part;
  };

  std::vector<Item> m_items;
  std::once_flag m_failed;
  std::optional<Problem> m_failure;
};

}  // namespace tdscope
