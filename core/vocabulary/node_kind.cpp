#include "core/vocabulary/node_kind.h"

#include <array>
#include <set>

#include "core/serial/archive.h"

namespace tdscope {

std::string_view kindName(NodeKind kind) {
  constexpr std::array kNames{"dict", "stack", "tensor", "jagged", "value", "opaque", "damaged"};
  return kNames[static_cast<std::size_t>(kind)];
}

Attributes attributesFrom(Json::Object members) {
  return members.empty() ? nullptr : std::make_shared<const Json>(std::move(members));
}

Attributes joinedAttributes(const Attributes& earlier, const Attributes& later) {
  if (!earlier || !later) return earlier ? earlier : later;
  Json::Object members = *later->as<Json::Object>();
  std::set<std::string_view> names;
  for (const Json::Member& member : *later->as<Json::Object>()) names.insert(member.first);
  for (const Json::Member& member : *earlier->as<Json::Object>()) {
    if (!names.contains(member.first)) members.push_back(member);
  }
  return attributesFrom(std::move(members));
}

Json DictTraits::namesAsJson() const {
  Json::Array listed;
  for (const std::string& name : names) listed.push_back(name.empty() ? Json() : Json(name));
  return listed;
}

void Encoding<Attributes>::write(ArchiveWriter& writer, const Attributes& attributes) {
  writer.write(attributes ? *attributes : Json());
}

void Encoding<Attributes>::read(ArchiveReader& reader, Attributes& attributes) {
  auto json = reader.read<Json>();
  if (auto* members = json.as<Json::Object>()) attributes = attributesFrom(std::move(*members));
}

}  // namespace tdscope
