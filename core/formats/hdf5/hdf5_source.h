#pragma once
#include <memory>
#include <string>

#include "core/formats/hdf5/hdf5_library.h"
#include "core/tensor/shape.h"
#include "core/tensor/source.h"

namespace tdscope {

struct Hdf5File {
  Hdf5Handle handle;
  std::string path;
  SourcePtr content;
};

/// The bytes of one dataset in C order, in the file's own type, read through libhdf5.
[[nodiscard]] SourcePtr hdf5Source(std::shared_ptr<const Hdf5File> file, std::string name, Shape shape,
                                   std::int64_t itemSize, std::string note);

}  // namespace tdscope
