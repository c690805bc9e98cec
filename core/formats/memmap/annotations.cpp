#include "core/formats/memmap/annotations.h"

#include "core/formats/metadata.h"

namespace tdscope {
namespace {

constexpr const char* kAnnotationsMember = "tdscope:annotations";
constexpr std::int64_t kAnnotationsVersion = 1;

}  // namespace

void addAnnotations(Json& meta, const TensorDict& dict) {
  Json entries;
  for (const auto& [name, node] : dict.entries()) {
    if (node.as<TensorDict>() == nullptr && node.attributes()) entries.add(name, *node.attributes());
  }
  Json own;
  if (!dict.traits().names.empty()) own.add("names", dict.traits().namesAsJson());
  if (dict.traits().attributes) own.add("attributes", *dict.traits().attributes);
  if (!entries.isNull()) own.add("entries", std::move(entries));
  if (own.isNull()) return;
  if (dict.placeOf(kAnnotationsMember))
    throw Error(ErrorKind::Refused, "meta.json needs this name for the attributes; leave it out", {},
                kAnnotationsMember);
  meta.add(kAnnotationsMember, Json::Array{kAnnotationsVersion, std::move(own)});
}

TensorDict withAnnotations(const TensorDict& dict, const Json& meta) {
  const auto* member = meta.get<Json::Array>(kAnnotationsMember);
  if (member == nullptr || member->size() != 2 || member->front().wholeNumber() != kAnnotationsVersion) return dict;
  const Json& own = member->back();
  DictTraits traits = dict.traits();
  traits.names = namesFromJson(own.find("names"));
  if (const auto* attributes = own.get<Json::Object>("attributes")) traits.attributes = attributesFrom(*attributes);
  TensorDict annotated = dict.withTraits(std::move(traits));
  if (const auto* entries = own.get<Json::Object>("entries")) {
    for (const auto& [name, attributes] : *entries) {
      if (dict.placeOf(name) && attributes.as<Json::Object>() != nullptr)
        annotated.adopt(name, dict.child(name)->withAttributes(attributesFrom(*attributes.as<Json::Object>())));
    }
  }
  return annotated;
}

}  // namespace tdscope
