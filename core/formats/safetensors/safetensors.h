#pragma once
#include <string>

#include "core/dict/dataset.h"
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// A bad entry becomes a damaged node that names `label`. Throws Error if the header is unusable.
[[nodiscard]] TensorDict readSafetensors(const SourcePtr& file, const std::string& label, Dataset& dataset);

}  // namespace tdscope
