#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/range.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

enum class StorageKind : std::uint8_t {
  Mapped,    ///< Served from a file mapping, with no copy.
  Private,   ///< A copy in this process's memory.
  Pinned,    ///< The same, locked against swapping.
  Shared,    ///< A copy in named shared memory.
  Device,    ///< A copy in an accelerator's memory.
  Streamed,  ///< Made block by block when read.
  None,      ///< Shape and dtype only.
};

/// The word on a badge: "mapped", "copied", ...
[[nodiscard]] std::string_view storageWord(StorageKind kind);

/// What a source says of itself. observeStorage() checks such a claim against the kernel.
struct Storage {
  StorageKind kind = StorageKind::None;
  std::string device = "cpu";
  std::string file;  ///< For Mapped and Shared, and for a file that is Streamed because it cannot be mapped.
  std::int64_t fileByteOffset = 0;  ///< Where the source's first byte is in `file`.
  std::string note;                 ///< Why it is not mapped.
  std::int64_t fileBytes = 0;       ///< The size of all of `file` when it was opened, and how much disk it took.
  std::int64_t fileAllocatedBytes = 0;
};

/// The note on a computed tensor's Storage.
inline constexpr const char* kComputedNote = "computed when read";

/// What a node holds, rolled up.
struct Totals {
  std::int64_t leaves = 0;  ///< Tensors and jagged leaves.
  std::int64_t damaged = 0;
  std::int64_t bytes = 0;
  std::int64_t mappedBytes = 0;
  /// Leaves by StorageKind.
  std::array<std::int64_t, static_cast<std::size_t>(StorageKind::None) + 1> byStorage{};

  [[nodiscard]] static Totals ofLeaf(StorageKind storage, std::int64_t byteSize);

  void add(const Totals& other);
  [[nodiscard]] std::int64_t count(StorageKind kind) const { return byStorage[static_cast<std::size_t>(kind)]; }

  /// The kind that all leaves share, if they do.
  [[nodiscard]] std::optional<StorageKind> commonStorage() const;
  /// "mapped", "copied", "11 of 12 mapped", "2 damaged".
  [[nodiscard]] std::string badge() const;
  [[nodiscard]] bool isValid() const { return areCounts({leaves, damaged}) && bytes >= 0 && mappedBytes >= 0; }
};

/// Where a tensor's bytes really are.
struct Observation {
  StorageKind storage = StorageKind::None;
  std::string evidence;
};

/// Where the bytes that a mapped view spans are now.
struct Residency {
  Range fileBytes;
  std::int64_t fileByteSize = 0;
  std::int64_t fileAllocatedBytes = 0;
  /// Equal stretches of the view, each with the fraction of it that is on disk (not a hole), or in memory.
  std::vector<float> onDisk;
  std::vector<float> inMemory;  ///< Empty where the kernel will not say: for a file we neither own nor may write.
  std::int64_t onDiskBytes = 0;
  std::int64_t inMemoryBytes = 0;
  bool sampled = false;  ///< What is in memory was estimated from a sample of pages.
};

struct DeviceInfo {
  std::string name;
  std::string description;  ///< For one that is not available, why not.
  bool available = true;
};

}  // namespace tdscope
