#include "bench/reference/fixtures.h"

#include <cmath>
#include <cstring>
#include <numeric>

#include "core/container/batch.h"
#include "core/container/stacking.h"
#include "core/tensor/create.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope::bench {

Tensor filled(const Shape& shape, double value) { return fullTensor(DType::Float32, shape, value); }

Tensor counting(const Shape& shape, float first) {
  Tensor tensor = emptyTensor(DType::Float32, shape);
  auto* values = reinterpret_cast<float*>(writableBytes(tensor).data());
  std::iota(values, values + tensor.elementCount(), first);
  return tensor;
}

Key countingKey(int count) {
  Key key;
  for (int i = 0; i < count; ++i) key.push_back(std::to_string(i));
  return key;
}

TensorDict flatDict() {
  TensorDict dict({3, 4}, {});
  for (int i = 0; i < 100; ++i) dict.set({std::to_string(i)}, filled({3, 4}, i));
  return dict;
}

TensorDict deepDict(const Shape& batchSize) {
  TensorDict dict(batchSize, {});
  for (int depth = 1; depth <= kDeepLevels; ++depth)
    dict.set(childKey(countingKey(depth), "t"), counting(batchSize, static_cast<float>(100 * depth)));
  return dict;
}

TensorDict stackedDict() { return lazyStack(unbind(deepDict({3, 10}), 1), 1); }

TensorDict smallDict() {
  return {{3, 4}, {{"a", counting({3, 4, 5})}, {"b", TensorDict({3, 4}, {{"b1", counting({3, 4, 5}, 100)}})}}};
}

std::vector<float> floatsOf(const Tensor& tensor) {
  std::vector<float> values(static_cast<std::size_t>(tensor.elementCount()));
  if (tensor.dtype() == DType::Float32)
    std::memcpy(values.data(), readAll(tensor).data(), values.size() * sizeof(float));
  return values;
}

bool equal(const Tensor& a, const Tensor& b) { return a.shape() == b.shape() && readAll(a) == readAll(b); }

float lastOf(const Tensor& tensor, const Shape& shape) {
  return tensor.shape() == shape ? floatsOf(tensor).back() : NAN;
}

}  // namespace tdscope::bench
