#pragma once
#include "core/formats/arrays/element_type.h"
#include "core/io/codecs/chunk_codecs.h"

namespace tdscope {

inline constexpr const char* kZarrMetadataFile = "zarr.json";
/// tensordict's attributes: a group's batch size and names, and how an array encodes non-tensor data.
inline constexpr const char* kZarrBatchAttribute = "__tensordict__";
inline constexpr const char* kZarrDataAttribute = "__tensordict_non_tensor__";

/// How the boxes of one size are stored: the files, the parts of those if they are shards, and so on.
struct ZarrLevel {
  Shape shape;
  std::vector<std::size_t> order;  ///< The array's dimensions as they are stored, the outermost first.
  std::vector<ChunkCodec> codecs;
  // Of a shard, which every level but the last is:
  bool indexComesFirst = false;
  bool indexIsBigEndian = false;
  std::size_t indexChecksums = 0;
};

/// An array's metadata, of either version.
struct ZarrArray {
  Shape shape;
  ElementType type;  ///< Object for strings of any length, which are stored with their lengths.
  std::string fill;  ///< One element, as it would be stored; empty for zeros.
  std::vector<ZarrLevel> levels;
  std::string keyPrefix;  ///< What comes before the numbers in a file's name.
  char separator = '.';

  // Both throw Error, of the kind Unsupported for a codec, a grid or a type that is not read.
  [[nodiscard]] static ZarrArray ofVersion2(const Json& metadata);
  [[nodiscard]] static ZarrArray ofVersion3(const Json& metadata);

  /// The path, within the array's folder, of the file at a cell of the first level.
  [[nodiscard]] std::string keyOf(const Shape& cell) const;
  /// Where the elements lie in a decoded box of the last level.
  [[nodiscard]] Layout chunkLayout() const;
};

}  // namespace tdscope
