#pragma once
#include "core/check/findings.h"
#include "core/episodes/finder/episode_scan.h"
#include "core/scan/scans.h"

namespace tdscope {

/// What must hold between the keys of reinforcement-learning steps, and the classic faults.
class StepChecks {
 public:
  /// This must outlive the scans.
  StepChecks(const Scans& scans, StepsInput input);

  /// Looks at where the NaNs that `problems` tell of are.
  void explainNans(const Scans& scans, const Problems& problems);
  /// Once the scans have run.
  void appendTo(Problems& problems) const { m_findings.appendTo(problems); }

 private:
  void addAll(const Scans& scans);
  /// What goes wrong in `add` ends the checks there.
  void addCheck(const Scans& scans, Findings& findings, FunctionRef<void(const Scans&, Findings&)> add) const;

  StepsInput m_input;
  Key m_blamed;
  Findings m_findings;
  Findings* m_ofNans = nullptr;
};

}  // namespace tdscope
