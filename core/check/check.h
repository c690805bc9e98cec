#pragma once
#include "core/check/steps.h"
#include "core/check/values.h"

namespace tdscope {

/// A check whose scans can run among others, as in a report. All of it blocks, and throws Cancelled.
class DatasetCheck {
 public:
  /// Judges what needs no value.
  explicit DatasetCheck(ScanContext& context);

  void addScans(const Scans& scans);
  /// Once those have run. It may scan some more.
  [[nodiscard]] Problems finish();

 private:
  ScanContext& m_context;
  const Dataset* m_timeline = nullptr;
  Problems m_problems;
  std::optional<ValueChecks> m_values;
  std::optional<StepChecks> m_steps;
};

/// Of the filled rows, the gravest first. What cannot be read is a problem, and not a failure.
[[nodiscard]] Problems checkDataset(const Dataset& dataset, const Job& job = {});

// Parts of it.
void checkStructure(const Dataset& dataset, Problems& problems);
/// Makes one note of those that say much the same of keys that differ only in a number.
void groupNotes(Problems& problems);

}  // namespace tdscope
