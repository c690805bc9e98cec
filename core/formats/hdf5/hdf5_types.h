#pragma once
#include "core/formats/arrays/element_type.h"
#include "core/formats/hdf5/hdf5_library.h"

namespace tdscope {

// Call these with the lock held. They throw Error.

/// Strings and sequences of any length are of the kind Object, since the library reads them as pointers.
[[nodiscard]] ElementType elementTypeOf(hid_t type);
/// As h5py stores a dtype that NumPy has.
[[nodiscard]] Hdf5Handle hdf5TypeOf(DType dtype);
[[nodiscard]] Shape shapeOfSpace(hid_t space);

/// Adds elements that the library has read to `items`, and frees what they point at. Returns about how many bytes they
/// take.
std::int64_t takeHdf5Items(hid_t type, std::span<const std::byte> memory, Json::Array& items);

/// Those of a group or a dataset. `unread` gets the names of any that are too large, or cannot be read.
[[nodiscard]] Attributes readHdf5Attributes(hid_t object, std::vector<std::string>& unread);

}  // namespace tdscope
