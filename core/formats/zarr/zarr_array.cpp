#include "core/formats/zarr/zarr_array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/formats/metadata.h"
#include "core/formats/zarr/zarr_types.h"

namespace tdscope {
namespace {

/// A codec, a grid or a key encoding.
struct Extension {
  std::string name;
  const Json* configuration = nullptr;

  /// Version 3 has a name, alone or beside a configuration. Version 2 has an id among its options.
  explicit Extension(const Json* json, std::string_view what) {
    const std::string* text = json != nullptr ? json->as<std::string>() : nullptr;
    if (json != nullptr && text == nullptr) {
      text = json->get<std::string>(json->find("id") != nullptr ? "id" : "name");
      configuration = json->find("id") != nullptr ? json : json->find("configuration");
    }
    if (text == nullptr) throw Error(ErrorKind::Format, fmt::format("the {} has no name", what));
    constexpr std::string_view kLibrary = "numcodecs.";
    name = text->substr(text->starts_with(kLibrary) ? kLibrary.size() : 0, 100);
  }

  [[nodiscard]] const Json* find(std::string_view option) const {
    return configuration != nullptr ? configuration->find(option) : nullptr;
  }
  [[nodiscard]] bool says(std::string_view option, std::string_view value) const {
    const Json* found = find(option);
    return found != nullptr && found->as<std::string>() != nullptr && *found->as<std::string>() == value;
  }
  [[nodiscard]] Error unsupported(std::string_view what) const {
    return {ErrorKind::Unsupported, fmt::format("uses the {} '{}', which tdscope does not read", what, name)};
  }
};

ChunkCodec codecOf(const Extension& codec) {
  static const std::map<std::string, ChunkCodec> kCodecs{{"zstd", Compression::Zstd},
                                                         {"gzip", Compression::Gzip},
                                                         {"zlib", Compression::Zlib},
                                                         {"bz2", Compression::Bzip2},
                                                         {"lzma", Compression::Xz},
                                                         {"blosc", Blosc()},
                                                         {"lzf", Lzf()},
                                                         {"crc32c", ChunkChecksum::Crc32c},
                                                         {"fletcher32", ChunkChecksum::Fletcher32}};
  if (codec.name == "shuffle") {
    const Json* size = codec.find("elementsize");
    return Shuffle{size != nullptr ? size->wholeNumber().value_or(4) : 4};
  }
  const auto found = kCodecs.find(codec.name);
  const Json* format = codec.find("format");
  const bool isRawLzma = codec.name == "lzma" && format != nullptr && format->wholeNumber() == 3;
  if (found == kCodecs.end() || isRawLzma || codec.says("location", "start")) throw codec.unsupported("codec");
  return found->second;
}

void addCodec(ZarrLevel& level, const Extension& codec) {
  constexpr std::size_t kMostCodecs = 16;
  if (level.codecs.size() == kMostCodecs)
    throw Error(ErrorKind::Refused, fmt::format("is past the limit of {} codecs", kMostCodecs));
  level.codecs.push_back(codecOf(codec));
}

bool isVariableLength(const Extension& codec) { return codec.name == "vlen-utf8" || codec.name == "vlen-bytes"; }

ZarrLevel firstLevel(const Shape& shape, const Json* chunkShape) {
  ZarrLevel level{shapeFromJson(chunkShape, "chunk shape"), std::vector<std::size_t>(shape.size())};
  std::iota(level.order.begin(), level.order.end(), 0);
  // An array with no elements may have chunks of none.
  if (elementCount(shape) == 0) std::ranges::replace(level.shape, 0, 1);
  if (level.shape.size() != shape.size() || elementCount(level.shape) == 0) {
    throw Error(ErrorKind::Format, fmt::format("chunks of shape {} do not fit the shape {}", formatShape(level.shape),
                                               formatShape(shape)));
  }
  return level;
}

void transpose(ZarrLevel& level, const Extension& codec) {
  if (codec.says("order", "C")) return;
  if (codec.says("order", "F")) return void(std::ranges::reverse(level.order));
  const Json* listed = codec.find("order");
  std::vector<std::size_t> order;
  for (const Json& item :
       listed != nullptr && listed->as<Json::Array>() != nullptr ? *listed->as<Json::Array>() : Json::Array()) {
    const auto place = static_cast<std::size_t>(item.wholeNumber().value_or(-1));
    if (order.size() <= kMaxRank) order.push_back(place < level.order.size() ? level.order[place] : place);
  }
  if (!std::ranges::is_permutation(order, level.order))
    throw Error(ErrorKind::Format, "the order of its transposition does not name each dimension once");
  level.order = std::move(order);
}

const Json::Array& codecList(const Json* json) {
  if (json == nullptr || json->as<Json::Array>() == nullptr)
    throw Error(ErrorKind::Format, "its codecs are not listed");
  return *json->as<Json::Array>();
}

/// Fills in the shard's index, and returns the level of its parts.
ZarrLevel partsOfShard(ZarrLevel& shard, const Extension& sharding) {
  shard.indexComesFirst = sharding.says("index_location", "start");
  for (const Json& listed : codecList(sharding.find("index_codecs"))) {
    const Extension codec(&listed, "codec");
    if (codec.name != "bytes" && codec.name != "crc32c") throw codec.unsupported("index codec");
    shard.indexIsBigEndian = shard.indexIsBigEndian || codec.says("endian", "big");
    shard.indexChecksums += codec.name == "crc32c" ? 1U : 0U;
  }
  const Shape stored = shapeFromJson(sharding.find("chunk_shape"), "shape of a shard's chunks");
  ZarrLevel parts{shard.shape, shard.order};
  for (std::size_t i = 0; i < shard.order.size(); ++i) {
    if (stored.size() != shard.order.size() || stored[i] == 0 || shard.shape[shard.order[i]] % stored[i] != 0) {
      throw Error(ErrorKind::Format, fmt::format("chunks of shape {} do not divide a shard of shape {}",
                                                 formatShape(stored), formatShape(shard.shape)));
    }
    parts.shape[shard.order[i]] = stored[i];
  }
  return parts;
}

/// A list of codecs is transpositions, then one that makes bytes of the array, then any that change those.
void addLevels(ZarrArray& array, ZarrLevel level, const Json* codecs) {
  constexpr std::size_t kMostLevels = 8;
  std::optional<Extension> serializer;
  for (const Json& listed : codecList(codecs)) {
    const Extension codec(&listed, "codec");
    if (serializer) {
      addCodec(level, codec);
    } else if (codec.name == "transpose") {
      transpose(level, codec);
    } else if (codec.name == "bytes" || codec.name == "sharding_indexed" || isVariableLength(codec)) {
      serializer = codec;
    } else {
      throw codec.unsupported("codec");
    }
  }
  if (!serializer) throw Error(ErrorKind::Format, "none of its codecs turns the array into bytes");
  array.levels.push_back(std::move(level));
  if (serializer->name == "sharding_indexed") {
    if (array.levels.size() == kMostLevels)
      throw Error(ErrorKind::Refused, fmt::format("its shards are past the limit of {} levels", kMostLevels));
    return addLevels(array, partsOfShard(array.levels.back(), *serializer), serializer->find("codecs"));
  }
  if (isVariableLength(*serializer) != (array.type.kind == ElementType::Kind::Object))
    throw Error(ErrorKind::Format, "the codec '" + serializer->name + "' does not fit its data type");
  if (serializer->says("endian", "big")) makeBigEndian(array.type);
}

char separatorOf(const Json* json, char usual) {
  const std::string* text = json != nullptr ? json->as<std::string>() : nullptr;
  if (text != nullptr && *text != "." && *text != "/")
    throw Error(ErrorKind::Format, "the separator of its chunks' names should be '.' or '/'");
  return text != nullptr ? text->front() : usual;
}

}  // namespace

ZarrArray ZarrArray::ofVersion2(const Json& metadata) {
  if (metadata.find("dtype") == nullptr) throw Error(ErrorKind::Format, "the dtype is missing");
  ZarrArray array{shapeFromJson(metadata.find("shape")), zarr2Type(*metadata.find("dtype"))};
  ZarrLevel level = firstLevel(array.shape, metadata.find("chunks"));
  if (const auto* order = metadata.get<std::string>("order"); order != nullptr && *order == "F")
    std::ranges::reverse(level.order);
  bool hasLengths = false;
  if (const auto* filters = metadata.get<Json::Array>("filters")) {
    for (const Json& listed : *filters) {
      const Extension filter(&listed, "filter");
      hasLengths = hasLengths || isVariableLength(filter);
      if (!isVariableLength(filter)) addCodec(level, filter);
    }
  }
  if (const Json* compressor = metadata.find("compressor"); compressor != nullptr && !compressor->isNull())
    addCodec(level, Extension(compressor, "compressor"));
  if (hasLengths != (array.type.kind == ElementType::Kind::Object))
    throw Error(ErrorKind::Format, "its filters do not fit its dtype");
  array.levels.push_back(std::move(level));
  array.separator = separatorOf(metadata.find("dimension_separator"), '.');
  array.fill = zarrFill(metadata.find("fill_value"), array.type);
  return array;
}

ZarrArray ZarrArray::ofVersion3(const Json& metadata) {
  const Extension type(metadata.find("data_type"), "data type");
  ZarrArray array{shapeFromJson(metadata.find("shape")), zarr3Type(type.name, type.configuration)};
  if (const auto* transformers = metadata.get<Json::Array>("storage_transformers");
      transformers != nullptr && !transformers->empty())
    throw Extension(&transformers->front(), "storage transformer").unsupported("storage transformer");
  const Extension grid(metadata.find("chunk_grid"), "chunk grid");
  if (grid.name != "regular") throw grid.unsupported("chunk grid");
  addLevels(array, firstLevel(array.shape, grid.find("chunk_shape")), metadata.find("codecs"));
  const Extension keys(metadata.find("chunk_key_encoding"), "chunk key encoding");
  if (keys.name != "default" && keys.name != "v2") throw keys.unsupported("chunk key encoding");
  array.keyPrefix = keys.name == "default" ? "c" : "";
  array.separator = separatorOf(keys.find("separator"), keys.name == "default" ? '/' : '.');
  array.fill = zarrFill(metadata.find("fill_value"), array.type);
  return array;
}

std::string ZarrArray::keyOf(const Shape& cell) const {
  if (cell.empty()) return keyPrefix.empty() ? "0" : keyPrefix;
  const std::string between(1, separator);
  return fmt::format("{}{}", keyPrefix.empty() ? "" : keyPrefix + between, fmt::join(cell, between));
}

Layout ZarrArray::chunkLayout() const {
  const ZarrLevel& level = levels.back();
  Shape sizes;
  for (const std::size_t dimension : level.order) sizes.push_back(level.shape[dimension]);
  const Layout stored = Layout::contiguous(sizes, std::max<std::int64_t>(type.byteSize, 1));
  Layout layout = stored;
  for (std::size_t i = 0; i < sizes.size(); ++i) layout.axes[level.order[i]] = stored.axes[i];
  return layout;
}

}  // namespace tdscope
