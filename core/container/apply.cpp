#include "core/container/apply.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/container/assign.h"
#include "core/container/batch.h"
#include "core/container/stacking.h"
#include "core/container/tensor_shapes.h"
#include "core/container/writable_mapping.h"
#include "core/tensor/copy.h"

namespace tdscope {
namespace {

/// `values` in place of those of `leaf`.
Node replacing(const Node& leaf, Tensor&& values, const Shape& batchSize) {
  if (const auto* jagged = leaf.as<Jagged>()) return jagged->withValues(std::move(values));
  if (values.startsWith(batchSize) || !leaf.fitsBatch(batchSize)) return std::move(values);
  throw Error(ErrorKind::Argument, fmt::format("the result's shape {} does not start with the batch size {}",
                                               formatShape(values.shape()), formatShape(batchSize)));
}

/// Copies each leaf into a tensor of its own from `allocate`.
TensorDict copiedInto(const TensorDict& dict, FunctionRef<Tensor(DType, const Shape&)> allocate) {
  return tdscope::apply(dict, [&](const Tensor& tensor) {
    Tensor copy = allocate(tensor.dtype(), tensor.shape());
    assign(copy, tensor);
    return copy;
  });
}

}  // namespace

TensorDict apply(const TensorDict& dict, FunctionRef<Tensor(const Tensor&)> function) {
  const Shape& batchSize = dict.batchSize();
  return dict.transformed(batchSize, [&](const Entry& entry) -> Node {
    if (const auto* inner = entry.node.as<TensorDict>()) return tdscope::apply(*inner, function);
    const Tensor* values = entry.node.values();
    return values != nullptr ? replacing(entry.node, function(*values), batchSize) : entry.node;
  });
}

TensorDict apply(const TensorDict& dict, const TensorDict& other,
                 FunctionRef<Tensor(const Tensor&, const Tensor&)> function) {
  if (dict.batchSize() != other.batchSize()) {
    throw Error(ErrorKind::Argument, fmt::format("batch sizes {} and {} differ", formatShape(dict.batchSize()),
                                                 formatShape(other.batchSize())));
  }
  if (const auto stackDim = dict.traits().stackDim; stackDim != other.traits().stackDim)
    return tdscope::apply(dict, stackDim ? lazyStack(unbind(other, *stackDim), *stackDim) : densified(other), function);
  return dict.transformed(dict.batchSize(), [&](const Entry& entry) -> Node {
    const auto* inner = entry.node.as<TensorDict>();
    const Tensor* values = entry.node.values();
    if (inner == nullptr && values == nullptr) return entry.node;
    const Node* partner = other.child(entry.name);
    if (partner == nullptr || (inner != nullptr ? partner->as<TensorDict>() == nullptr : partner->values() == nullptr))
      throw Error(ErrorKind::Argument, "the other dict has no such entry");
    if (inner != nullptr) return tdscope::apply(*inner, *partner->as<TensorDict>(), function);
    return replacing(entry.node, function(*values, *partner->values()), dict.batchSize());
  });
}

TensorDict clone(const TensorDict& dict) {
  return tdscope::apply(dict, [](const Tensor& tensor) { return clone(tensor); });
}

TensorDict contiguous(const TensorDict& dict) {
  if (dict.isStack()) return densified(dict);
  return dict.transformed(dict.batchSize(), [](const Entry& entry) -> Node {
    if (const auto* inner = entry.node.as<TensorDict>()) return contiguous(*inner);
    return entry.node.as<Tensor>() != nullptr ? contiguous(*entry.node.as<Tensor>()) : entry.node;
  });
}

TensorDict inSharedMemory(const TensorDict& dict) {
  TensorDict shared = copiedInto(dict, [](DType dtype, const Shape& shape) { return sharedTensor(dtype, shape); });
  shared.lock();
  return shared;
}

TensorDict inTemporaryFile(const TensorDict& dict, const std::string& folder) {
  return copiedInto(dict, [&](DType dtype, const Shape& shape) { return mapTemporaryFile(dtype, shape, folder); });
}

TensorDict compute(Arithmetic operation, const TensorDict& a, const TensorDict& b) {
  return tdscope::apply(
      a, b, [operation](const Tensor& left, const Tensor& right) { return compute(operation, left, right); });
}

TensorDict compute(Arithmetic operation, const TensorDict& a, double b) {
  return tdscope::apply(a, [=](const Tensor& left) { return compute(operation, left, b); });
}

}  // namespace tdscope
