#include "core/tensor/layers.h"

#include <fmt/core.h>

#include <Eigen/Core>

#include "core/base/error.h"
#include "core/tensor/copy.h"
#include "core/tensor/create.h"

namespace tdscope {
namespace {

template <typename T>
using RowMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <typename T>
Eigen::Map<const RowMatrix<T>> matrixOf(const Tensor& resident, std::int64_t rows, std::int64_t columns) {
  return {reinterpret_cast<const T*>(firstByte(resident)), rows, columns};
}

template <typename T>
Tensor linearIn(DType dtype, const Tensor& input, const Tensor& weight, const Tensor* bias) {
  const std::int64_t outs = weight.size(0);
  const std::int64_t ins = weight.size(1);
  Shape shape = input.shape();
  shape.back() = 1;
  const std::int64_t rows = elementCount(shape);
  shape.back() = outs;
  Tensor result = emptyTensor(dtype, shape);
  TensorRoom inputRoom;
  TensorRoom room;
  const auto x = matrixOf<T>(residentAs(input, dtype, inputRoom), rows, ins);
  const auto w = matrixOf<T>(residentAs(weight, dtype, room), outs, ins);
  Eigen::Map<RowMatrix<T>> out(reinterpret_cast<T*>(result.source()->memoryToWrite()), rows, outs);
  out.noalias() = x * w.transpose();
  if (bias != nullptr) out.rowwise() += matrixOf<T>(residentAs(*bias, dtype, room), 1, outs).row(0);
  return result;
}

template <typename T>
Tensor reluIn(DType dtype, const Tensor& input) {
  TensorRoom room;
  const Tensor& x = residentAs(input, dtype, room);
  Tensor result = emptyTensor(dtype, input.shape());
  const std::int64_t count = input.elementCount();
  Eigen::Map<RowMatrix<T>>(reinterpret_cast<T*>(result.source()->memoryToWrite()), 1, count) =
      matrixOf<T>(x, 1, count).unaryExpr([](T value) { return value < 0 ? T{0} : value; });
  return result;
}

}  // namespace

Tensor linear(const Tensor& input, const Tensor& weight, const Tensor* bias) {
  if (input.rank() == 0 || weight.rank() != 2 || input.size(input.rank() - 1) != weight.size(1)) {
    throw Error(ErrorKind::Argument, fmt::format("an input of shape {} does not fit a weight of shape {}",
                                                 formatShape(input.shape()), formatShape(weight.shape())));
  }
  if (bias != nullptr && (bias->rank() != 1 || bias->size(0) != weight.size(0))) {
    throw Error(ErrorKind::Argument, fmt::format("a bias of shape {} does not fit a weight of shape {}",
                                                 formatShape(bias->shape()), formatShape(weight.shape())));
  }
  return input.dtype() == DType::Float64 ? linearIn<double>(DType::Float64, input, weight, bias)
                                         : linearIn<float>(DType::Float32, input, weight, bias);
}

Tensor relu(const Tensor& input) {
  return input.dtype() == DType::Float64 ? reluIn<double>(DType::Float64, input) : reluIn<float>(DType::Float32, input);
}

}  // namespace tdscope
