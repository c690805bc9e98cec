#include "core/formats/pickle/pickle_summary.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/pickle/pickle.h"
#include "core/tensor/source_views.h"

namespace tdscope {

std::string summarisePickle(const SourcePtr& pickle) {
  // Opening should stay quick, and this is only a caption.
  if (pickle->byteSize() > kMiB) return "a pickle of " + formatBytes(pickle->byteSize());
  try {
    const Pickle parsed(readBytes(pickle, 0, pickle->byteSize()));
    const PickleObject& root = parsed.root();
    if (const PickleObject* data = root.find("data")) return "a pickled " + data->className();
    if (root.kind == PickleObject::Kind::List && root.count() > 0) return "a pickled list of " + root.at(0).className();
    constexpr std::size_t kMostFields = 8;
    constexpr std::size_t kLongestField = 100;
    std::vector<std::string> fields;
    for (const auto& [name, value] : root.entries) {
      if (fields.size() < kMostFields)
        fields.push_back(name->text.substr(0, kLongestField) + ": " + value->className());
    }
    return fields.empty() ? "a pickled " + root.className() : "pickled fields (" + join(fields, ", ") + ")";
  } catch (const Error& error) {
    return "a pickle that cannot be read (" + error.cause() + ")";
  }
}

}  // namespace tdscope
