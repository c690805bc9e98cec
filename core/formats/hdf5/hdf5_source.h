#pragma once

#include <string>

#include "core/formats/hdf5/hdf5_library.h"
#include "core/tensor/source.h"
#include "core/vocabulary/shape.h"

namespace tdscope {

struct Hdf5File {
  std::string path;
  SourcePtr content;
};

/// The bytes of one dataset in C order, in the file's own type, read through libhdf5.
[[nodiscard]] SourcePtr hdf5Source(std::shared_ptr<const Hdf5File> file, std::string name, Shape shape,
                                   std::int64_t itemSize, std::string note);

/// libhdf5 shares a file that is open already, with what it has cached of it. This makes every source let go, so that
/// the next opening sees the file as it is now. Call with the lock held.
void closeHdf5Sources();

}  // namespace tdscope
