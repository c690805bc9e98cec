#include "core/formats/memmap/memmap_leaf.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope {
namespace {

Jagged readJagged(const FileTree& tree, const std::string& stem, DType dtype, const Shape& tableShape) {
  if (tableShape.size() != 2) {
    throw Error(ErrorKind::Format,
                "the shape of a jagged leaf should be [components, rank], not " + formatShape(tableShape));
  }
  const std::string tablePath = stem + kShapesSuffix;
  const Tensor table = openRawLeaf(tree, tablePath, DType::Int64, tableShape);
  if (table.byteSize() > kMaxMetadataBytes) {
    throw Error(ErrorKind::Refused, "is past the limit of " + formatBytes(kMaxMetadataBytes) + " for metadata",
                tree.describe(tablePath));
  }
  std::vector<std::int64_t> sizes(static_cast<std::size_t>(table.elementCount()));
  RegionReader reader(table);
  reader.copy({0, table.elementCount()}, reinterpret_cast<std::byte*>(sizes.data()));
  reader.verify();

  const std::string valuesPath = stem + kLeafSuffix;
  const auto file = tree.status(valuesPath);
  const Tensor values = openRawLeaf(tree, valuesPath, dtype, {file ? file->byteSize / itemBytes(dtype) : 0});
  try {
    return {values, static_cast<std::size_t>(tableShape[1]), std::move(sizes)};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Format && !file) (void)tree.open(valuesPath);  // says that it is missing
    throw error.inFile(tree.describe(error.kind() == ErrorKind::Format ? valuesPath : tablePath));
  }
}

}  // namespace

bool isSubfolderEntry(const Json& entry) { return entry.get<std::string>("type") != nullptr; }

bool isLeafEntry(const Json& entry) { return entry.find("dtype") != nullptr || entry.find("shape") != nullptr; }

bool listsSubfolders(const Json::Object& members) {
  return std::ranges::any_of(members, [](const Json::Member& member) {
    return isSubfolderEntry(member.second) || member.second.find("is_nested") != nullptr;
  });
}

Tensor openRawLeaf(const FileTree& tree, const std::string& path, DType dtype, const Shape& shape) {
  const std::int64_t byteSize = checkedByteSize(shape, itemBytes(dtype));
  if (byteSize == 0) return {absentSource(0, {.kind = StorageKind::Mapped, .file = tree.describe(path)}), dtype, shape};
  SourcePtr source = tree.open(path);
  // A pointer can be longer than a small leaf, so a file of a pointer's size and the wrong length is looked into.
  constexpr Range kPointerBytes{120, 200};
  if (source->byteSize() != byteSize && source->byteSize() >= kPointerBytes.begin &&
      source->byteSize() < kPointerBytes.end) {
    rejectLfsPointer(tree.read(path), tree.describe(path));
  }
  try {
    return {std::move(source), dtype, shape};
  } catch (const Error& error) {
    throw Error(error.kind(), error.cause(), tree.describe(path));
  }
}

Node readMemmapLeaf(const FileTree& tree, const std::string& stem, const Json& entry) {
  const auto* name = entry.get<std::string>("dtype");
  if (name == nullptr) throw Error(ErrorKind::Format, "the dtype is missing");
  const Shape shape = shapeFromJson(entry.find("shape"));
  DType dtype{};
  try {
    dtype = parseDType(*name);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unsupported) throw;
    const std::string path = stem + kLeafSuffix;
    return unreadTensorData(error.inFile(tree.describe(path)).what(), *name + formatShape(shape), tree.open(path));
  }
  const auto* nested = entry.get<bool>("is_nested");
  if (nested != nullptr && *nested) return readJagged(tree, stem, dtype, shape);
  return openRawLeaf(tree, stem + kLeafSuffix, dtype, shape);
}

}  // namespace tdscope
