#pragma once
#include <cstdint>
#include <string_view>

#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// 64 bits that tell two sequences of pieces apart, within one process. It is no defence against forgery.
class Checksum {
 public:
  void add(std::string_view piece);
  void add(std::uint64_t number);
  /// All its bytes, in order. Blocks, and throws Error and Cancelled.
  void add(const SourcePtr& source, const Job& job);

  [[nodiscard]] std::uint64_t value() const { return m_value; }

 private:
  std::uint64_t m_value = 0;
};

/// Changes if the tensor's values or holes do. One pass on all cores. Blocks, and throws Error and Cancelled.
[[nodiscard]] std::uint64_t checksumOfWritten(const Tensor& tensor, const Job& job);

}  // namespace tdscope
