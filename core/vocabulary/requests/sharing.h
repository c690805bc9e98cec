#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/serial/json.h"
#include "core/vocabulary/node_kind.h"
#include "core/vocabulary/requests/opening.h"
#include "core/vocabulary/storage.h"
#include "core/vocabulary/tensors/dtype.h"

namespace tdscope {

// Tensors that the service's own process holds outside any dataset, as a Python program does. The service looks their
// addresses up, and follows them only through a GPU's driver.

struct HeldTensor {
  std::uint64_t address = 0;  ///< Of the first element.
  std::int64_t itemBytes = 1;
  Shape shape;
  std::vector<std::int64_t> byteStrides;
  std::string device = "cpu";  ///< As torch names it.

  [[nodiscard]] bool isValid() const;
};

/// Where the kernel says that a held tensor's bytes are.
struct StorageLocation {
  StorageKind storage = StorageKind::None;
  std::string file;  ///< Empty unless it is mapped from a file that has a name.
  std::int64_t fileByteOffset = 0;
  std::string reason;
  std::int64_t copiedBytes = 0;  ///< In pages of a copy-on-write mapping that have been written. It is then not mapped.
};

struct StorageLocationRequest {
  using Answer = std::vector<StorageLocation>;

  std::vector<HeldTensor> tensors;
};

/// One node of a held tree.
struct HeldEntry {
  std::string name;
  NodeKind kind = NodeKind::Dict;
  std::int64_t childCount = 0;
  DictTraits traits;
  HeldTensor tensor;  ///< For a jagged leaf, its components in a row.
  DType dtype = DType::UInt8;
  bool differsFromItsBytes = false;  ///< As a sparse or a lazily conjugated tensor does.
  std::size_t componentRank = 0;
  std::vector<std::int64_t> componentSizes;
  Json content;  ///< A value, or the description of an opaque entry.
  DataRole role = DataRole::Shared;
};

/// What a TorchRL buffer knows of its rows.
struct HeldBuffer {
  std::int64_t length = 0;  ///< In steps over `ndim` dimensions.
  std::size_t ndim = 1;
  std::optional<std::int64_t> cursor;
};

/// The place in a shared snapshot that its owner must fill with a leaf's values, in C order.
struct SnapshotSlot {
  std::size_t entry = 0;
  std::int64_t byteOffset = 0;
  std::optional<std::int64_t> rows;  ///< Only so many of the first dimension, since the rest are unfilled.
};

/// Memory with no name, through which another process of this user can see a held tree. It is freed once no process has
/// it open.
struct SharedSnapshot {
  Handle handle;  ///< Keeps it open.
  std::string path;
  std::vector<SnapshotSlot> toFill;
};

enum class SnapshotReader : std::uint8_t {
  AnotherProcess,
  ThisProcess,
  Nobody,  ///< There are no slots, and the leaves that would have one cannot be read.
};

/// A leaf that lies in a file needs no slot, nor does one in a GPU's memory that the reader can reach. It fails if the
/// slots would not fit in memory.
struct ShareRequest {
  using Answer = SharedSnapshot;

  std::string name;
  std::string folder;              ///< The one that its files are in, if any. No output may go there.
  std::vector<HeldEntry> entries;  ///< Each dict is followed by all that is in it. The first is the root.
  std::optional<HeldBuffer> buffer;
  SnapshotReader reader = SnapshotReader::AnotherProcess;
};

/// The dataset says of each leaf how its owner stores it. It keeps the snapshot open.
struct OpenSharedRequest {
  using Answer = Opened;

  std::string path;
  OpenOptions options;
  Handle owner;  ///< For SnapshotReader::ThisProcess: what keeps its tensors on a GPU alive.
};

}  // namespace tdscope
