#pragma once
#include "app/cli/command.h"
#include "core/vocabulary/loss.h"

namespace tdscope::cli {

// What the commands that write have in common.

inline void declareAllowLoss(Arguments& arguments, bool& target) {
  arguments.flag("--allow-loss", target, "Go on even if data is lost; the exit status is then 1");
}

inline void declareFloatsOnly(Arguments& arguments, std::optional<bool>& target) {
  arguments.choice("floats-only", target, "Cast only floating-point leaves; the default for a floating-point dtype",
                   "Cast integers and booleans too");
}

/// A loss of data that was allowed is a finding.
inline ExitStatus tellCaveats(Console& console, const Caveats& caveats) {
  console.tellWarnings(caveats.sentences());
  return losesData(caveats.losses) ? ExitStatus::Findings : ExitStatus::Done;
}

}  // namespace tdscope::cli
