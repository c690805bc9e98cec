#pragma once
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/device/cuda/gpu.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// Why a GPU cannot read the tensor in its file, as "it is ..."; empty if it can.
[[nodiscard]] std::string obstacleToRegistering(const Tensor& tensor);

/// The file pages under some tensors that have no such obstacle. Making it touches no disk.
class PagesToRegister {
 public:
  explicit PagesToRegister(std::vector<Tensor> tensors);

  /// What each one adds to the memory that is locked. Pages that several share count once.
  [[nodiscard]] const std::vector<std::int64_t>& lockedBytes() const { return m_lockedBytes; }
  /// Throws Error if the GPU registers no files, or if they would take too many mappings.
  void check(const Gpu& gpu) const;
  /// Maps the pages read-only, and locks them for the GPU. The results are the same views, whose Storage names
  /// `device`. Throws Error and Cancelled, and then leaves nothing locked.
  [[nodiscard]] std::vector<Tensor> registerWith(Gpu& gpu, const std::string& device, const Job& job) const;

 private:
  /// Pages in a row, which take one mapping.
  struct Run {
    const MappedFile* file = nullptr;
    Range bytes;
    std::vector<std::size_t> tensors;
  };

  std::vector<Tensor> m_tensors;
  std::vector<Run> m_runs;
  std::vector<std::int64_t> m_lockedBytes;
};

}  // namespace tdscope
