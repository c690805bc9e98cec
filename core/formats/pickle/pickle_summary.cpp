#include "core/formats/pickle/pickle_summary.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickle.h"
#include "core/tensor/source_views.h"

namespace tdscope {
namespace {

std::string summariseObject(const PickleObject& root) {
  if (const PickleObject* data = root.find("data")) return "a pickled " + data->className();
  if (root.kind == PickleObject::Kind::List && root.count() > 0) return "a pickled list of " + root.at(0).className();
  constexpr std::size_t kMostFields = 8;
  constexpr std::size_t kLongestField = 100;
  std::vector<std::string> fields;
  for (const auto& [name, value] : root.entries) {
    if (fields.size() < kMostFields) fields.push_back(name->text.substr(0, kLongestField) + ": " + value->className());
  }
  return fields.empty() ? "a pickled " + root.className() : "pickled fields (" + join(fields, ", ") + ")";
}

}  // namespace

Opaque opaquePickle(const SourcePtr& pickle, DataRole role) {
  // One that is not parsed may hold anything.
  Opaque opaque = unreadTensorData("a pickle of " + formatBytes(pickle->byteSize()), {}, pickle);
  opaque.role = role;
  opaque.pickle = pickle;
  if (pickle->byteSize() > kMiB) return opaque;  // opening should stay quick
  try {
    const Pickle parsed(readBytes(pickle, 0, pickle->byteSize()));
    opaque.description = summariseObject(parsed.root());
    opaque.holdsTensorData = std::ranges::any_of(parsed.objects(), &PickleObject::marksTensorData);
  } catch (const Error& error) {
    opaque.description = "a pickle that cannot be read (" + error.cause() + ")";
  }
  return opaque;
}

}  // namespace tdscope
