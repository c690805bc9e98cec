#pragma once
#include <string>

#include "core/tensor/source.h"

namespace tdscope {

/// What a pickle of non-tensor data holds, by class name: "a pickled datetime.date". Never throws Error.
[[nodiscard]] std::string summarisePickle(const SourcePtr& pickle);

}  // namespace tdscope
