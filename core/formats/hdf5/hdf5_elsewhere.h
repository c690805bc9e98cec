#pragma once
#include "core/formats/arrays/element_type.h"
#include "core/formats/hdf5/hdf5_session.h"

namespace tdscope {

// Datasets whose values lie in other files. Call with the lock held. Both throw Error, as for a file that is missing.

/// The bytes of a dataset that is stored raw, outside HDF5. They are mapped if they are in one piece.
[[nodiscard]] SourcePtr externalElements(const Hdf5Column& column, hid_t creation, std::int64_t itemSize,
                                         Hdf5Files& files);

/// A virtual dataset as tiles of its sources, which `readSource` gives. Empty if it takes more than boxes of its own
/// type, and so has to be read through the library.
[[nodiscard]] std::optional<Tensor> virtualTensor(const Hdf5Column& column, hid_t dataset, const ElementType& type,
                                                  Hdf5Files& files, FunctionRef<Node(const Hdf5Place&)> readSource);

}  // namespace tdscope
