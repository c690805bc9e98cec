#pragma once
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// A bad entry becomes a damaged node that names `label`. Throws Error if the header is unusable.
[[nodiscard]] TensorDict readSafetensors(const SourcePtr& file, const std::string& label, Dataset& dataset);

/// What the format can hold of `dict`: its tensors, under keys joined by dots. Adds a sentence to `omissions` for each
/// other entry. Throws Error if two keys would be the same.
[[nodiscard]] TensorDict fitToSafetensors(const TensorDict& dict, std::vector<std::string>& omissions);
/// Writes a dict that fits. Holes stay holes. Nothing is flushed: call it inside writeStaged().
void writeSafetensors(const TensorDict& dict, const std::string& path, const Job& job);

}  // namespace tdscope
