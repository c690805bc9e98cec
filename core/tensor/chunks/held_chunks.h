#pragma once
#include <mutex>
#include <unordered_map>

#include "core/base/file.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// The chunks of the slab that a reader is in, so that each is decoded once however many reads it takes. What does not
/// fit in memory is *spilled* to a file that has no name. Safe on any thread.
class HeldChunks {
 public:
  static constexpr std::int64_t kMemoryBytes = 64 * kMiB;

  /// Null if absent. It points at an empty optional for a hole, and lasts until clear().
  [[nodiscard]] const std::optional<Tensor>* find(std::int64_t cell) const;
  /// A chunk that does not fit is dropped, unless `maySpill` and the disk has room. The first always fits.
  void hold(std::int64_t cell, const std::optional<Tensor>& chunk, bool maySpill);
  void clear();

 private:
  [[nodiscard]] std::optional<Tensor> spill(const Tensor& chunk);

  mutable std::mutex m_mutex;
  std::unordered_map<std::int64_t, std::optional<Tensor>> m_chunks;
  std::int64_t m_memoryBytes = 0;
  std::shared_ptr<const File> m_file;
  std::int64_t m_fileBytes = 0;
};

/// Where large temporary files go: $TMPDIR, or else /var/tmp, since /tmp is often memory.
[[nodiscard]] std::string spillFolder();

}  // namespace tdscope
