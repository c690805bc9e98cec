#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

/// A live scratch folder records neither a length nor a cursor. If `dict` holds steps, as it does if it has `next` or
/// the user named step keys, this guesses both: the filled rows are those before the zeros at the end, and a full
/// buffer starts where its trajectory ids drop. It reads only a few rows. Anything else gets the plain row model.
[[nodiscard]] RowModel estimateScratchRows(const TensorDict& dict, const StepKeys& keys = {});

/// The same for what is known to be a buffer, but whose recorded length is lost. The length is then always a guess.
[[nodiscard]] RowModel estimateLostRows(const TensorDict& dict, const StepKeys& keys);

/// How many rows come before the zeros that end every leaf; empty if that cannot be told cheaply.
[[nodiscard]] std::optional<std::int64_t> rowsBeforeZeros(const TensorDict& dict);

}  // namespace tdscope
