#include "core/tensor/linear.h"

#include <fmt/format.h>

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
  const Tensor x = residentAs(input, dtype);
  const Tensor w = residentAs(weight, dtype);
  Eigen::Map<RowMatrix<T>> out(reinterpret_cast<T*>(result.source()->memoryToWrite()), rows, outs);
  out.noalias() = matrixOf<T>(x, rows, ins) * matrixOf<T>(w, outs, ins).transpose();
  if (bias != nullptr) {
    const Tensor b = residentAs(*bias, dtype);
    out.rowwise() += matrixOf<T>(b, 1, outs).row(0);
  }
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

}  // namespace tdscope
