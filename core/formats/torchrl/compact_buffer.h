#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

// TorchRL's flat, nested and HDF5 checkpointers drop `next` and store each observation once.

[[nodiscard]] bool isCompactBuffer(const TensorDict& stored);

/// The HDF5 checkpointer's groups, one for each trajectory, as the flat checkpointer would have stored them.
[[nodiscard]] TensorDict joinHdf5Trajectories(const TensorDict& file);

/// Gives the dataset the buffer as Python's loads() numbers it, as views of what is stored. It reads the done flags. If
/// they or the counters are unusable, the dataset gets what is stored, and a note.
void rebuildCompactBuffer(const TensorDict& stored, Dataset& dataset);

}  // namespace tdscope
