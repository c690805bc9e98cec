#include "core/formats/pickle/torch_save.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/formats/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickle_content.h"
#include "core/formats/pickle/pickled_data.h"
#include "core/formats/pickle/torch_tensor.h"

namespace tdscope {
namespace {

using Object = PickleObject;

class TorchObjects {
 public:
  TorchObjects(const FileTree& archive, std::shared_ptr<const Pickle> pickle, std::vector<Unshown>& unshown)
      : m_archive(archive),
        m_pickle(std::move(pickle)),
        m_unshown(unshown),
        m_file(archive.describe(kTorchPickleFile)),
        m_tensors(archive) {}

  Node convert(const Object& object) {
    m_weight += kNodeWeight + std::ssize(object.text);
    checkWeight();
    if (const auto holder = std::ranges::find(m_open, &object); holder != m_open.end()) {
      return Opaque{
          .description = "a reference to the " + object.className() + " that holds it",
          .checksum = [levelsUp = static_cast<std::uint64_t>(m_open.end() - holder)](const Job&) { return levelsUp; }};
    }
    const std::pair place(&object, m_open.size());
    if (const auto known = m_converted.find(place); known != m_converted.end()) {
      m_weight += known->second.weight;
      checkWeight();
      return known->second.node;
    }
    const std::int64_t before = m_weight;
    m_open.push_back(&object);
    Node node = readOrDamaged(m_file, [&] {
      checkNesting(m_open.size());
      return convertByKind(object);
    });
    m_open.pop_back();
    if (node.as<TensorDict>() != nullptr) m_converted.emplace(place, Converted{node, m_weight - before});
    checkWeight();
    return node;
  }

 private:
  // A small pickle can use one object, or one long string, at a vast number of places.
  static constexpr std::int64_t kNodeWeight = 512;
  static constexpr std::int64_t kMostNodes = 1'000'000;

  struct Converted {
    Node node;
    std::int64_t weight;
  };

  void checkWeight() const {
    if (m_weight > kMostNodes * kNodeWeight)
      throw Error(ErrorKind::Refused, "the pickle unfolds past the limit of " + formatCount(kMostNodes) + " entries");
  }

  [[nodiscard]] auto scales() {
    return [this](std::int64_t bytes) {
      m_weight += bytes;
      checkWeight();
    };
  }

  void noteUnshown(const char* what, std::string detail, bool isContent = false) {
    m_unshown.push_back({m_key, what, std::move(detail), isContent});
  }

  Node convertUnder(const std::string& name, const Object& object) {
    const std::size_t depth = m_key.size();
    m_key.push_back(name);
    Node node = convert(object);
    m_key.resize(depth);
    return node;
  }

  Opaque opaqueOf(const Object& object, std::string description, DataRole role = DataRole::Shared) {
    if (!m_content) m_content = std::make_shared<const PickleContent>(m_pickle, m_archive);
    return {std::move(description), role, nullptr, m_content->holdsTensorData(object),
            [content = m_content, &object](const Job& job) { return content->checksum(object, job); }};
  }

  std::optional<Node> convertTensor(const Object& object) {
    try {
      auto tensor = m_tensors.rebuild(object);
      if (tensor && object.calledName().starts_with("torch._utils._rebuild_parameter"))
        noteUnshown("classes", "torch.nn.Parameter");
      if (tensor && object.calledName().starts_with("torch._tensor._rebuild_from_type"))
        noteUnshown("classes", object.at(1).text);
      return tensor;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unsupported) throw;
      return opaqueOf(object, error.what());
    }
  }

  Node convertByKind(const Object& object) {
    if (auto value = plainValue(object)) return Value(std::move(*value));
    if (auto tensor = convertTensor(object)) return std::move(*tensor);
    if (const Object* data = nonTensorDataOf(object)) return convertNonTensorData(object, *data);
    if (isPlainDict(object)) {
      if (object.state != nullptr && !object.state->entries.empty())
        noteUnshown("attributes of dicts", object.state->entries.front().first->text);
      return withEntries({}, object);
    }
    if (object.kind == Object::Kind::List || object.kind == Object::Kind::Tuple) return convertList(object);
    if (const Object* attributes = attributesOf(object)) {
      if (attributes->find("_tensordict") != nullptr && attributes->find("_batch_size") != nullptr)
        return convertTensorDict(*attributes);
      if (attributes->find("tensordicts") != nullptr && attributes->find("stack_dim") != nullptr)
        return convertStack(object, *attributes);
      if (attributes->find("tensordict") != nullptr && attributes->find("non_tensordict") != nullptr)
        return convertTensorclass(object, *attributes);
    }
    return opaqueOf(object, object.kind == Object::Kind::Name ? object.text : "a pickled " + object.className());
  }

  TensorDict withEntries(TensorDict dict, const Object& object) {
    for (std::size_t i = 0; i < object.entries.size(); ++i) {
      const auto& [key, value] = object.entries[i];
      const auto plain = plainValue(*key);
      std::string name = key->kind == Object::Kind::Text ? key->text : (plain ? plain->dump() : key->className());
      if (dict.placeOf(name)) name += " #" + std::to_string(i);  // 1 and "1" are different keys in Python
      m_weight += std::ssize(name);
      if (key->kind != Object::Kind::Text) noteUnshown("the types of keys, which become strings", name);
      dict.adopt(name, convertUnder(name, *value));
    }
    return dict;
  }

  Node convertList(const Object& list) {
    // A long run of numbers, such as a history of losses, reads better as one value than as a row for each.
    constexpr std::size_t kLongList = 1000;
    const bool numbersOnly = list.count() > kLongList && std::ranges::all_of(list.items, [](const Object* item) {
                               return item->kind == Object::Kind::Int || item->kind == Object::Kind::Float;
                             });
    if (numbersOnly) {
      Json::Array numbers;
      for (const Object* item : list.items) numbers.push_back(plainValue(*item).value_or(Json()));
      m_weight += std::ssize(numbers) * std::int64_t{sizeof(Json)};
      return Value(std::move(numbers));
    }
    noteUnshown("the types of lists and tuples, which become dicts keyed 0, 1, ...", {});
    TensorDict dict;
    for (const Object* item : list.items) {
      const std::string name = std::to_string(dict.entries().size());
      dict.adopt(name, convertUnder(name, *item));
    }
    return dict;
  }

  TensorDict convertTensorDict(const Object& attributes) {
    DictTraits traits{pickledShape(*attributes.find("_batch_size"))};
    if (const Object* device = attributes.find("_device"); device != nullptr && device->kind == Object::Kind::Call) {
      const Json name = plainValue(*device).value_or(Json());
      if (name.as<std::string>() != nullptr) traits.device = *name.as<std::string>();
    }
    if (const Object* names = attributes.find("_td_dim_names")) {
      for (const Object* name : names->items) {
        if (name->kind == Object::Kind::Text) noteUnshown("dimension names", name->text);
      }
    }
    return withEntries(TensorDict(std::move(traits)), *attributes.find("_tensordict"));
  }

  /// A dict or a tensor in non-tensor data has no batch dimensions, and so cannot stand as an entry under any.
  Node convertUnbatched(const Object& data, const Shape& batchSize) {
    Node node = convert(data);
    return node.fitsBatch(batchSize) ? node : opaqueOf(data, "a pickled " + data.className());
  }

  Node convertNonTensorData(const Object& object, const Object& data) {
    if (!object.className().ends_with(".NonTensorData")) noteUnshown("classes", object.className());
    if (auto value = nestedValue(data, scales())) return Value(std::move(*value));
    return convertUnbatched(data, nonTensorBatchSize(object));
  }

  Node convertStack(const Object& object, const Object& attributes) {
    if (auto rows = valuesByRow(object, scales())) return Value(std::move(*rows), DataRole::PerRow);
    const Object& listed = *attributes.find("tensordicts");
    if (object.className().ends_with(".NonTensorStack") ||
        (listed.count() > 0 && nonTensorDataOf(listed.at(0)) != nullptr))
      return opaqueOf(object, "a pickled object for each row", DataRole::PerRow);
    if (const Object* name = attributes.find("_td_dim_name"); name != nullptr && name->kind == Object::Kind::Text)
      noteUnshown("dimension names", name->text);
    std::vector<Node> members;
    for (const Object* member : listed.items) members.push_back(convertUnder(std::to_string(members.size()), *member));
    return stackOfSoundMembers(std::move(members), attributes.find("stack_dim")->toInteger(), m_file);
  }

  Node convertTensorclass(const Object& object, const Object& attributes) {
    const Object& fields = *attributes.find("non_tensordict");

    Node tensors = convert(*attributes.find("tensordict"));
    const auto* dict = tensors.as<TensorDict>();
    if (dict == nullptr || dict->isStack()) {
      noteUnshown("classes and their plain fields", object.className(), true);
      return tensors;
    }
    DictTraits traits = dict->traits();
    traits.className = object.className();
    TensorDict result(std::move(traits));
    for (const auto& [name, node] : dict->entries()) result.adopt(name, node);
    for (const auto& [name, field] : fields.entries) {
      auto value = nestedValue(*field, scales());
      if (result.placeOf(name->text)) continue;
      result.adopt(name->text, value ? Value(std::move(*value), DataRole::ClassField)
                                     : convertUnbatched(*field, result.batchSize()));
    }
    return result;
  }

  const FileTree& m_archive;
  std::shared_ptr<const Pickle> m_pickle;
  std::shared_ptr<const PickleContent> m_content;  // made for the first opaque object
  std::vector<Unshown>& m_unshown;
  Key m_key;  // of the object being converted
  std::string m_file;
  TorchTensors m_tensors;
  std::vector<const Object*> m_open;
  /// Containers by object and depth. One that is used again is shared, so the limit is met before memory is spent.
  std::map<std::pair<const Object*, std::size_t>, Converted> m_converted;
  std::int64_t m_weight = 0;
};

}  // namespace

Node readTorchSave(const FileTree& archive, std::vector<Unshown>& unshown) {
  try {
    const auto pickle = std::make_shared<const Pickle>(archive.read(kTorchPickleFile));
    return TorchObjects(archive, pickle, unshown).convert(pickle->root());
  } catch (const Error& error) {
    throw error.inFile(archive.describe(kTorchPickleFile));
  }
}

}  // namespace tdscope
