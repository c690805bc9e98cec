#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

/// A whole file as `form` says: "DTYPE" or "DTYPE:SHAPE", where one size may be -1. Touches no disk. Throws Error.
[[nodiscard]] Tensor readAs(const SourcePtr& file, std::string_view form);

/// The key of a lone file of bare values, which is its stem.
[[nodiscard]] Key rawKeyOf(const std::string& path);

/// Reads such a file as `dataset.options` says. Throws Error.
void readRawFile(const SourcePtr& file, Dataset& dataset);

}  // namespace tdscope
