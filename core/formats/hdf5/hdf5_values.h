#pragma once
#include "core/formats/hdf5/hdf5_session.h"

namespace tdscope {

/// As nodeOfArray(), but its elements may also be or hold strings and sequences of any length. Sequences of numbers are
/// a jagged leaf, of which only the lengths are read now, and any others a value. Call with the
/// lock held. Throws Cancelled and Error, of the kind Unsupported past the limit on strings.
[[nodiscard]] Node readHdf5Column(const Hdf5Column& column, hid_t dataset, const Job& job);

}  // namespace tdscope
