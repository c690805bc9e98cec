#include "core/formats/pickle/torch_storages.h"

#include <map>

#include "core/base/error.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/io/byte_cursor.h"
#include "core/tensor/sources/source_views.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

const PickleObject* storageIdOf(const PickleObject& object) {
  const bool refers =
      object.kind == PickleObject::Kind::PersistentId && object.count() == 1 && object.at(0).count() > 2;
  return refers ? &object.at(0) : nullptr;
}

DType storageDType(const std::string& className) {
  static const std::map<std::string_view, DType> kStorages{{"BoolStorage", DType::Bool},
                                                           {"ByteStorage", DType::UInt8},
                                                           {"UntypedStorage", DType::UInt8},
                                                           {"CharStorage", DType::Int8},
                                                           {"ShortStorage", DType::Int16},
                                                           {"IntStorage", DType::Int32},
                                                           {"LongStorage", DType::Int64},
                                                           {"HalfStorage", DType::Float16},
                                                           {"BFloat16Storage", DType::BFloat16},
                                                           {"FloatStorage", DType::Float32},
                                                           {"DoubleStorage", DType::Float64},
                                                           {"ComplexFloatStorage", DType::Complex64},
                                                           {"ComplexDoubleStorage", DType::Complex128},
                                                           {"QInt8Storage", DType::Int8},
                                                           {"QUInt8Storage", DType::UInt8},
                                                           {"QInt32Storage", DType::Int32},
                                                           {"QUInt4x2Storage", DType::UInt8},
                                                           {"QUInt2x4Storage", DType::UInt8}};
  const auto found = kStorages.find(shortClassName(className));
  if (found == kStorages.end()) throw Error(ErrorKind::Format, "unknown storage type '" + className + "'");
  return found->second;
}

OldTorchFile OldTorchFile::read(const SourcePtr& file, const Job& job) {
  constexpr int kPicklesBefore = 3;  // a magic number, a version, and facts about the machine
  constexpr std::int64_t kCountBytes = 8;
  std::int64_t offset = 0;
  for (int i = 0; i < kPicklesBefore; ++i) offset = Pickle(file, offset, job).end();
  auto pickle = std::make_shared<const Pickle>(file, offset, job);
  std::map<std::string_view, const PickleObject*> ids;
  for (const PickleObject* object : pickle->objects()) {
    if (const PickleObject* id = storageIdOf(*object)) ids.emplace(id->at(2).text, id);
  }

  // Each storage follows its number of elements. The object gives that too, which spares a seek for each.
  const Pickle keys(file, pickle->end(), job);
  offset = keys.end();
  auto places = std::make_shared<std::map<std::string, std::pair<Range, std::int64_t>>>();
  for (const PickleObject* key : keys.root().items) {
    const auto id = ids.find(key->text);
    if (id == ids.end() || offset > file->byteSize()) break;
    const std::int64_t count = id->second->at(4).toInteger();
    const std::int64_t first = offset + kCountBytes;
    offset = first + checkedByteSize({count}, itemBytes(storageDType(id->second->at(1).text)));
    places->emplace(key->text, std::pair(Range{first, offset}, count));
  }
  const auto open = [file, places](const std::string& key) {
    const auto place = places->find(key);
    if (place == places->end()) throw Error(ErrorKind::Format, "a storage is missing; the file may be truncated");
    const auto [bytes, count] = place->second;
    SourcePtr storage = sliceSource(file, bytes.begin, bytes.size());
    if (!file->prefersOrder() &&
        ByteCursor(readBytes(file, bytes.begin - kCountBytes, kCountBytes), "").number<std::int64_t>() != count)
      throw Error(ErrorKind::Format, "a storage is not of the size that its tensors say");
    return storage;
  };
  return {std::move(pickle), {open}};
}

}  // namespace tdscope
