#pragma once
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/base/memory.h"
#include "core/base/range.h"
#include "core/device/cuda/driver.h"

namespace tdscope {

class Gpu;

/// Makes a GPU's context current on this thread for one scope. A failure shows in the next call.
class CurrentContext {
 public:
  explicit CurrentContext(const Gpu& gpu);
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext();

 private:
  bool m_isPushed;
};

/// A pinned buffer, and a stream of its own for copies to and from it.
struct TransferLane {
  /// Smaller pieces do not fill the link: 256 KiB reach a third of it, and 1 MiB two thirds.
  static constexpr std::int64_t kBytes = 4 * kMiB;

  std::shared_ptr<std::byte> buffer;
  std::shared_ptr<void> stream;
};

/// One GPU, through the primary context that torch uses too. Safe on any thread; a failure of the driver is an Error.
class Gpu {
 public:
  /// It lasts as long as the process.
  [[nodiscard]] static Gpu& of(int ordinal);
  /// "NVIDIA H100, 79.2 GiB", for each. Throws Error, saying why, if there is none.
  [[nodiscard]] static std::vector<std::string> descriptions();
  explicit Gpu(int ordinal);

  [[nodiscard]] int ordinal() const { return m_ordinal; }
  [[nodiscard]] std::string name() const { return "cuda:" + std::to_string(m_ordinal); }
  [[nodiscard]] CudaDriver::Context context() const { return m_context; }
  /// 0 for one that the driver does not know.
  [[nodiscard]] int attribute(int which) const;
  [[nodiscard]] Headroom headroom() const;
  /// Waits for every stream of this process, and so for whatever another library has queued.
  void awaitAllStreams() const;

  [[nodiscard]] std::shared_ptr<std::byte> allocatePinned(std::int64_t byteSize) const;
  /// Pinning is twenty times as slow as a copy, so a lane goes back to a pool, once its copies have ended.
  [[nodiscard]] std::shared_ptr<const TransferLane> takeLane();
  /// For work that can do without: null where the pool would grow past its limit.
  [[nodiscard]] std::shared_ptr<const TransferLane> takeSpareLane();

 private:
  [[nodiscard]] TransferLane makeLane() const;

  int m_ordinal;
  CudaDriver::Context m_context = nullptr;
  std::mutex m_mutex;
  std::vector<TransferLane> m_idleLanes;
  std::atomic<int> m_busyLanes{0};
};

}  // namespace tdscope
