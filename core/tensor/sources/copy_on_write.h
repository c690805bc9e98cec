#pragma once
#include <memory>

#include "core/tensor/sources/mapped_file.h"

namespace tdscope {

/// Those bytes of the file, for another library to keep and to write into. Its writes reach neither the file nor any
/// other result of this function. Null if the process has no mapping to spare. Blocks, and throws Error.
///
/// The kernel allows about 65,000 mappings, so results whose bytes do not overlap share one.
[[nodiscard]] std::shared_ptr<void> mapCopyOnWrite(const MappedFile& file, Range bytes);

/// For a file that is going. Its results stay good.
void forgetCopyOnWriteMappings(const MappedFile& file);

}  // namespace tdscope
