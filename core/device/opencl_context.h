#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/base/range.h"

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's own names for its handles
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_kernel;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier)

namespace tdscope {

/// One OpenCL device, started on first use and kept for the life of the process. Every member blocks, throws Error,
/// and is safe on any thread.
class OpenClContext {
 public:
  using Buffer = std::shared_ptr<_cl_mem>;

  /// The name of each device. Throws Error if there are none.
  [[nodiscard]] static std::vector<std::string> deviceNames();
  [[nodiscard]] static const OpenClContext& of(std::size_t ordinal);

  explicit OpenClContext(_cl_device_id* device);

  /// True if a kernel was seen to work on host memory in place.
  [[nodiscard]] bool sharesHostMemory() const { return m_sharesHostMemory; }
  [[nodiscard]] std::int64_t memoryBytes() const { return m_memoryBytes; }
  [[nodiscard]] std::int64_t largestBufferBytes() const { return m_largestBufferBytes; }

  [[nodiscard]] Buffer allocate(std::int64_t byteSize) const;
  /// A read-only buffer over host memory, which must outlive it.
  [[nodiscard]] Buffer wrap(const std::byte* address, std::int64_t byteSize) const;
  void write(const Buffer& buffer, std::int64_t byteOffset, std::span<const std::byte> bytes) const;
  void clear(const Buffer& buffer, Range bytes) const;
  void read(const Buffer& buffer, std::int64_t byteOffset, std::span<std::byte> out) const;

  /// The address at which a kernel finds the buffer. Mapping it would not tell: that gives the host's pointer back even
  /// on a device that copies.
  [[nodiscard]] const std::byte* addressSeenByKernel(const Buffer& buffer) const;
  /// True if the driver says that the buffer has memory of its own.
  [[nodiscard]] static bool ownsMemory(const Buffer& buffer);

 private:
  [[nodiscard]] Buffer makeBuffer(std::uint64_t flags, std::int64_t byteSize, const void* host) const;

  _cl_context* m_context = nullptr;
  _cl_command_queue* m_queue = nullptr;
  _cl_kernel* m_addressKernel = nullptr;
  mutable std::mutex m_kernelMutex;
  std::int64_t m_memoryBytes = 0;
  std::int64_t m_largestBufferBytes = 0;
  bool m_sharesHostMemory = false;
};

}  // namespace tdscope
