#include "core/service/wire/archive.h"

#include "core/base/error.h"

namespace tdscope {
namespace {

/// What a Json may hold. On the wire each goes by its place here, and null by the place after the last.
using JsonKinds =
    std::tuple<double, std::int64_t, bool, std::uint64_t, std::string, Json::Array, Json::Object, Json::LongInteger>;

template <std::uint8_t Kind>
void saveJsonFrom(cereal::BinaryOutputArchive& archive, const Json& json) {
  if constexpr (Kind == std::tuple_size_v<JsonKinds>) {
    archive(Kind);
  } else if (const auto* value = json.as<std::tuple_element_t<Kind, JsonKinds>>()) {
    archive(Kind, *value);
  } else {
    saveJsonFrom<Kind + 1>(archive, json);
  }
}

template <std::uint8_t Kind>
Json loadJsonFrom(cereal::BinaryInputArchive& archive, std::uint8_t kind) {
  if constexpr (Kind == std::tuple_size_v<JsonKinds>) {
    if (kind != Kind) throw cereal::Exception("no such kind of JSON value");
    return {};
  } else {
    if (kind != Kind) return loadJsonFrom<Kind + 1>(archive, kind);
    std::tuple_element_t<Kind, JsonKinds> value{};
    archive(value);
    return Json(std::move(value));
  }
}

}  // namespace

void WireReader::refuse(const cereal::Exception& error) {
  throw Error(ErrorKind::Format, std::string("a message is malformed: ") + error.what());
}

void save(cereal::BinaryOutputArchive& archive, const Handle& handle) {
  if (handle.id() != 0) static_cast<ArchiveWithHandles<cereal::BinaryOutputArchive>&>(archive).handles.noteSent(handle);
  archive(handle.id());
}

void load(cereal::BinaryInputArchive& archive, Handle& handle) {
  std::uint64_t id = 0;
  archive(id);
  handle =
      id == 0 ? Handle() : static_cast<ArchiveWithHandles<cereal::BinaryInputArchive>&>(archive).handles.received(id);
}

void saveJson(cereal::BinaryOutputArchive& archive, const Json& json) { saveJsonFrom<0>(archive, json); }

void load(cereal::BinaryInputArchive& archive, Json& json) {
  std::uint8_t kind = 0;
  archive(kind);
  json = loadJsonFrom<0>(archive, kind);
}

}  // namespace tdscope

namespace cereal {

void save(BinaryOutputArchive& archive, const tdscope::Shape& shape) {
  archive(static_cast<std::uint32_t>(shape.size()));
  for (const std::int64_t size : shape) archive(size);
}

void load(BinaryInputArchive& archive, tdscope::Shape& shape) {
  std::uint32_t rank = 0;
  archive(rank);
  shape.clear();
  for (std::uint32_t i = 0; i < rank; ++i) archive(shape.emplace_back());
}

}  // namespace cereal
