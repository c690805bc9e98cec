#include "core/formats/pickle/pickle_summary.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickle_tree.h"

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

std::shared_ptr<const Json> savedStateOf(const std::shared_ptr<const Pickle>& pickle) {
  constexpr std::int64_t kMostNumbers = 1000;
  const Candidate file;
  const Job job;
  Dataset notes;
  const PickleObject* data = pickle->root().find("data");
  try {
    auto state =
        PickleTree(pickle, {}, file, {}, notes, job).valueOf(data != nullptr ? *data : pickle->root(), kMostNumbers);
    return state ? std::make_shared<const Json>(std::move(*state)) : nullptr;
  } catch (const Error&) {
    return nullptr;  // it is still described, and can be copied
  }
}

}  // namespace

Opaque opaquePickle(const SourcePtr& pickle, DataRole role) {
  // One that is not parsed may hold anything.
  Opaque opaque = unreadTensorData("a pickle of " + formatBytes(pickle->byteSize()), {}, pickle);
  opaque.role = role;
  opaque.pickle = pickle;
  if (pickle->byteSize() > kMiB) return opaque;  // opening should stay quick
  try {
    const auto parsed = std::make_shared<const Pickle>(pickle, 0, Job());
    opaque.description = summariseObject(parsed->root());
    opaque.holdsTensorData = std::ranges::any_of(parsed->objects(), &PickleObject::marksTensorData);
    opaque.state = savedStateOf(parsed);
  } catch (const Error& error) {
    opaque.description = "a pickle that cannot be read (" + error.cause() + ")";
  }
  return opaque;
}

}  // namespace tdscope
