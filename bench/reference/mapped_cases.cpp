// Tensors mapped from temporary files.

#include "bench/reference/fixtures.h"
#include "bench/reference/harness.h"
#include "core/container/apply.h"
#include "core/container/assign.h"
#include "core/container/tensor_shapes.h"
#include "core/container/writable_mapping.h"
#include "core/tensor/copy.h"

namespace tdscope::bench {
namespace {

const std::string kMemoryFolder = "/dev/shm";  // where Python puts its own

Tensor mappedCopy(const Tensor& values) {
  Tensor mapped = mapTemporaryFile(values.dtype(), values.shape(), kMemoryFolder);
  assign(mapped, values);
  return mapped;
}

template <typename Operation>
void defineOnMappedTensor(const std::string& name, const Shape& shape, float last, Operation operation) {
  define(name + "[memmap_tensor0]", [=] {
    return Case{[operation, mapped = mappedCopy(counting({3, 4, 5}))] { return operation(mapped); },
                [=](const Tensor& result) { return lastOf(result, shape) == last; }};
  });
}

template <typename Operation>
void defineOnMappedRow(const std::string& name, float last, Operation operation) {
  define(name, [=] {
    TensorDict dict({3, 40}, {});
    for (int i = 0; i < 30; ++i) dict.set({std::to_string(i)}, mappedCopy(counting({3, 40})));
    return Case{[=, row = Index{0}] { return operation(dict[row]); },
                [=](const TensorDict& result) {
                  return result.entries().size() == 30 && lastOf(result.tensor({"29"}), {40}) == last;
                }};
  });
}

}  // namespace

void defineMappedCases() {
  define("creation[device0]", [] {
    return Case{[] {
                  return mapTemporaryFile(DType::Float32, {3, 4, 5}, kMemoryFolder);
                },
                [](const Tensor& mapped) {
                  return mapped.isMapped() && lastOf(mapped, {3, 4, 5}) == 0;
                }};
  });
  define("creation_from_tensor", [] {
    return Case{[values = counting({3, 4, 5})] { return mappedCopy(values); },
                [](const Tensor& mapped) {
                  return mapped.isMapped() && lastOf(mapped, {3, 4, 5}) == 59;
                }};
  });
  defineOnMappedTensor("add_one", {3, 4, 5}, 60, [](const Tensor& mapped) { return mapped + 1; });
  defineOnMappedTensor("contiguous", {3, 4, 5}, 59, [](const Tensor& mapped) { return contiguous(mapped); });
  defineOnMappedTensor("stack", {2, 3, 4, 5}, 59, [](const Tensor& mapped) {
    return stack(std::array{mapped, mapped}, 0);
  });
  defineOnMappedRow("memmaptd_index", 39, [](TensorDict row) { return row; });
  // A mapped tensor is already a plain one here, so comparisons with Python mark this case as different work.
  defineOnMappedRow("memmaptd_index_astensor", 39, [](const TensorDict& row) { return contiguous(row); });
  defineOnMappedRow("memmaptd_index_op", 40, [](const TensorDict& row) { return row + 1; });
}

}  // namespace tdscope::bench
