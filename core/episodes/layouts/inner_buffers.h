#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

/// Finds the replay buffers that were saved with their counters anywhere in the tree, and gives each of them the rows
/// that the dataset's options choose, as views. Where the counters make no sense it guesses, and adds a note.
void chooseRowsOfInnerBuffers(Dataset& dataset);

/// The tree with other rows of the buffers that were found.
[[nodiscard]] Node withRowsOfInnerBuffers(const Dataset& dataset, FunctionRef<RowChoice(const InnerBuffer&)> choose);

/// These runs of its first dimension, end to end. `capacity` is the batch size that they are rows of; an entry that
/// does not start with it stays as it is.
[[nodiscard]] Node withRuns(const Node& node, const Shape& capacity, const std::vector<Range>& runs);

/// For a dataset whose inner buffers are yet to be cut: `values`, cut as the buffer with as many rows will be, if any.
[[nodiscard]] Node withRowsOfItsBuffer(Dataset dataset, const Tensor& values);

}  // namespace tdscope
