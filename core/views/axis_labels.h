#pragma once
#include "core/dict/dataset.h"
#include "core/vocabulary/subject.h"

namespace tdscope {

/// The names of a subject's dimensions and channels: from the user, the dict's dimension names, a list such as
/// `joint_names`, or else the layout of its steps. It reads no value.
[[nodiscard]] AxisLabels labelAxes(const Dataset& dataset, const Subject& subject);

}  // namespace tdscope
