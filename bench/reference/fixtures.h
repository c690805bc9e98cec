#pragma once
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope::bench {

// All float32, with the values that the Python script gives them.

inline constexpr int kDeepLevels = 19;

[[nodiscard]] Tensor filled(const Shape& shape, double value);
/// `first`, `first + 1`, ... in C order.
[[nodiscard]] Tensor counting(const Shape& shape, float first = 0);
/// "0", "1", ... up to `count - 1`.
[[nodiscard]] Key countingKey(int count);

/// 100 leaves "0" to "99", each full of its number.
[[nodiscard]] TensorDict flatDict();
/// Dicts "0"/"1"/.../"18". The leaf "t" at depth d counts up from 100 d.
[[nodiscard]] TensorDict deepDict(const Shape& batchSize = {3, 4});
/// The deep dict of batch size [3, 10], as a lazy stack along dimension 1.
[[nodiscard]] TensorDict stackedDict();
/// "a" counts up from 0, and "b"/"b1" from 100.
[[nodiscard]] TensorDict smallDict();

[[nodiscard]] std::vector<float> floatsOf(const Tensor& tensor);
/// The same shape and values.
[[nodiscard]] bool equal(const Tensor& a, const Tensor& b);
/// The value of the last element, if the tensor has this shape; else NaN.
[[nodiscard]] float lastOf(const Tensor& tensor, const Shape& shape);

}  // namespace tdscope::bench
