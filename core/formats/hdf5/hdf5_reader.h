#pragma once
#include "core/formats/format.h"

namespace tdscope {

/// Groups are dicts, whose batch size is the leading sizes that all their entries share. `dataset` gets the notes.
/// Throws Error if the file cannot be opened.
[[nodiscard]] TensorDict readHdf5(const Candidate& file, Dataset& dataset, const Job& job);

}  // namespace tdscope
