#pragma once
#include "app/cli/command.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope::cli {

/// For --dry-run. A refused plan is printed too, and fails. `host` is where the result would be, or null for here.
ExitStatus printPlan(Console& console, const Plan& plan, const Remote* host);
/// A contradicted prediction, or a loss of data, is a finding.
ExitStatus printOutcome(Console& console, const ServicePtr& service, const ActionReport& outcome);

}  // namespace tdscope::cli
