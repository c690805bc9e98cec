#pragma once
#include "core/formats/memmap_layout.h"

namespace tdscope {

/// What a Zarr store that tensordict loads can hold of `dict`. Adds a sentence to `omissions` for each entry that is
/// left out, and to `changes` what is kept in another form.
[[nodiscard]] TensorDict fitToZarr(const TensorDict& dict, std::vector<std::string>& omissions,
                                   std::vector<Unshown>& changes);

/// A dict that fits as the files of Zarr 3, as to_zarr() writes them: each leaf is one plain chunk, and so is mapped
/// when it is opened. Touches no disk. Throws Error for a key that the format cannot hold.
[[nodiscard]] MemmapLayout layOutZarr(const TensorDict& dict);

}  // namespace tdscope
