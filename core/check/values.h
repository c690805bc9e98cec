#pragma once
#include <deque>

#include "core/check/findings.h"
#include "core/scan/scans.h"

namespace tdscope {

/// Looks in every leaf for NaN, infinity, bools that are neither true nor false, and constants.
class ValueChecks {
 public:
  /// `timeline` is the dataset's, if it has one. This must outlive the scans.
  ValueChecks(const Scans& scans, const Dataset* timeline);

  /// Once the scans have run.
  void appendTo(Problems& problems) const;

 private:
  struct OfLeaf {
    Findings findings;
    bool isAllZero = false;
  };

  bool m_hasLeaves = false;
  std::deque<OfLeaf> m_leaves;
};

}  // namespace tdscope
