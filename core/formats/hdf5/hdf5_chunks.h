#pragma once
#include "core/formats/hdf5/hdf5_session.h"

namespace tdscope {

// Call these with the lock held. They throw Error.

/// The bytes of a column in C order, in the file's own type. They are mapped where they lie plainly in one piece.
/// Chunks are read under the library's lock, but decoded outside it unless only the library has their filters.
[[nodiscard]] SourcePtr hdf5Elements(const Hdf5Column& column, hid_t dataset, std::int64_t itemSize);

/// Whether hdf5Elements() gives a dataset's elements as they are stored, and not as the library reads them. That
/// differs for those that it reads as pointers.
[[nodiscard]] bool isReadAsStored(hid_t dataset);

/// The bytes of one element that was never written.
[[nodiscard]] std::string hdf5FillValue(hid_t dataset);

}  // namespace tdscope
