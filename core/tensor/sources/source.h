#pragma once
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/base/range.h"
#include "core/vocabulary/storage.h"

namespace tdscope {

/// Keeps a source's bytes readable, for one thread. Offsets count from the start of the source.
class Lease {
 public:
  virtual ~Lease() = default;

  /// The first byte, where all can be read in place; else null.
  [[nodiscard]] virtual const std::byte* address() const { return nullptr; }
  /// Copies a region out. Throws Error.
  virtual void read(std::int64_t byteOffset, std::span<std::byte> out) = 0;
  /// The same, but leaves no page resident. For reads that lie far apart, each of which would map its neighbours too.
  virtual void readAndRelease(std::int64_t byteOffset, std::span<std::byte> out) {
    read(byteOffset, out);
    doneWith({byteOffset, byteOffset + std::ssize(out)});
  }
  /// A hint that all of these will be read, in order.
  virtual void expect(Range /*bytes*/) {}
  /// Where the lease has those bytes in a buffer of its own, until it next reads; else null.
  [[nodiscard]] virtual const std::byte* peek(Range /*bytes*/) { return nullptr; }
  /// The parts of `bytes` that may hold anything but zero bytes.
  [[nodiscard]] virtual Ranges dataRanges(Range bytes) { return {bytes}; }
  /// Throws Error if what was read cannot be trusted, as when the file shrank meanwhile.
  virtual void verify() {}
  /// The same for reads at address() that ended before `end`. It is far quicker where it can make do with no system
  /// call, and then sees that the file has shrunk, but not that it has been replaced.
  virtual void verifyBefore(std::int64_t /*end*/) { verify(); }
  /// A hint that `bytes` have been read, and need not stay in our resident set.
  virtual void doneWith(Range /*bytes*/) {}
  /// Where the source's device sees the first byte in this process, if anywhere.
  [[nodiscard]] virtual const void* observedAddress() { return address(); }
  /// True if an accelerator's driver confirms that it holds the bytes.
  [[nodiscard]] virtual bool heldByDevice() { return false; }
};

/// A lease on bytes that lie in memory for as long as it lives.
class AddressLease : public Lease {
 public:
  explicit AddressLease(const std::byte* address) : m_address(address) {}
  [[nodiscard]] const std::byte* address() const override { return m_address; }
  void read(std::int64_t byteOffset, std::span<std::byte> out) override;

 private:
  const std::byte* m_address;
};

class ChunkedSource;
class MappedFile;
class Tensor;

/// Where a source's first byte lies in a file. The file lives as long as the source.
struct FileRegion {
  const MappedFile* file = nullptr;
  std::int64_t byteOffset = 0;
};

enum class Access : std::uint8_t { ReadOnly, Writable };

/// A run of bytes, wherever they are. It is shared between views and safe on any thread. Unless it was made writable,
/// it never changes.
class Source {
 public:
  explicit Source(std::int64_t byteSize);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] std::int64_t byteSize() const { return m_byteSize; }
  /// Never repeats within a process, so caches keyed by it cannot outlive a snapshot.
  [[nodiscard]] std::uint64_t id() const { return m_id; }
  /// Touches no disk.
  [[nodiscard]] virtual Storage storage() const = 0;
  /// True where reading out of order is dear, as in a compressed stream. Scans then keep to one thread.
  [[nodiscard]] virtual bool prefersOrder() const { return false; }
  /// Set if its bytes are those of a file, as they lie there.
  [[nodiscard]] virtual std::optional<FileRegion> fileRegion() const { return std::nullopt; }
  /// The tensors whose elements it lays end to end unchanged, if it is such.
  [[nodiscard]] virtual const std::vector<Tensor>* parts() const { return nullptr; }
  /// Its grid of chunks, if it is stored in such.
  [[nodiscard]] virtual const ChunkedSource* chunks() const { return nullptr; }
  /// The first *chunk boundary* at or after an offset: a place where a scan can be cut with no chunk decoded on both
  /// sides.
  [[nodiscard]] virtual std::int64_t nextChunkBoundary(std::int64_t byteOffset) const { return byteOffset; }
  /// About how many bytes lie behind each one of a source that is computed from larger ones. Scans size their blocks by
  /// it.
  [[nodiscard]] virtual std::int64_t bytesReadEach() const { return 1; }
  /// For a stand-in for another process's tensor, of whose storage this process's mappings say nothing.
  [[nodiscard]] virtual std::optional<Observation> observedByOwner() const { return std::nullopt; }
  /// May block, and throws Error. The source must outlive the lease.
  [[nodiscard]] virtual std::unique_ptr<Lease> lease() const = 0;

  /// The first byte, where all lie at one address for as long as the source lives and so need no lease; else null.
  [[nodiscard]] const std::byte* memory() const { return m_memory; }
  /// Throws Error unless the source is writable.
  void checkWritable() const {
    if (m_access != Access::Writable) refuseWriting();
  }
  [[nodiscard]] std::byte* memoryToWrite() const {
    checkWritable();
    m_version.store(version() + 1, std::memory_order_relaxed);
    return m_memory;
  }
  /// Changes with each call of memoryToWrite(), so that caches can tell.
  [[nodiscard]] std::uint32_t version() const { return m_version.load(std::memory_order_relaxed); }

 protected:
  void reside(std::byte* memory, Access access) {
    m_memory = memory;
    m_access = access;
  }

 private:
  [[noreturn]] void refuseWriting() const;
  std::int64_t m_byteSize;
  std::uint64_t m_id;
  std::byte* m_memory = nullptr;
  mutable std::atomic<std::uint32_t> m_version{0};
  Access m_access = Access::ReadOnly;
};

using SourcePtr = std::shared_ptr<const Source>;

/// A source with a size and no bytes, which claims `storage`. Leasing it is an error.
[[nodiscard]] SourcePtr absentSource(std::int64_t byteSize, Storage storage);

}  // namespace tdscope
