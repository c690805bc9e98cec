#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

/// The steps of a dataset that stores them otherwise than TorchRL does, as a dataset of their own with no copy. Empty
/// if it is such a timeline already, is in TorchRL's layout, or is in none that is known. It reads a few values at
/// most. Throws Error if it is in a known layout whose counters make no sense.
[[nodiscard]] std::optional<Dataset> timelineOf(const Dataset& dataset);

/// That, or else the dataset itself.
[[nodiscard]] inline Dataset stepsOf(const Dataset& dataset) { return timelineOf(dataset).value_or(dataset); }

/// What to call the layout by which the tree as it is shown holds steps. Empty if it holds none.
[[nodiscard]] std::string stepLayoutName(const Dataset& dataset);

}  // namespace tdscope
