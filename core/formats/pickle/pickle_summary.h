#pragma once
#include <string>

#include "core/dict/tensor_dict.h"
#include "core/tensor/sources/source.h"

namespace tdscope {

/// A pickle of non-tensor data as an entry, described by class name: "a pickled datetime.date". It stays opaque, so
/// that a copy has the same bytes, but a small one has its state. Never throws Error.
[[nodiscard]] Opaque opaquePickle(const SourcePtr& pickle, DataRole role);

}  // namespace tdscope
