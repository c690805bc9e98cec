#include "core/formats/pickle/torch_save.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/torch_tensor.h"

namespace tdscope {
namespace {

using Object = PickleObject;

std::optional<Json> plainValue(const Object& object) {
  switch (object.kind) {
    case Object::Kind::None: return Json();
    case Object::Kind::Bool: return object.integer != 0;
    case Object::Kind::Int: return object.integer;
    case Object::Kind::Float: return object.real;
    case Object::Kind::Text: return object.text;
    default: break;
  }
  if (object.calledName() == "torch.Size") return Json(pickledShape(object));
  if (object.calledName() == "torch.device")
    return object.at(0).text + (object.count() > 1 ? ":" + std::to_string(object.at(1).integer) : "");
  return std::nullopt;
}

bool isPlainDict(const Object& object) {
  return object.kind == Object::Kind::Dict || object.calledName() == "collections.OrderedDict" ||
         object.calledName() == "collections.defaultdict";
}

/// The attributes that an object was pickled with. Those of a class with slots come second in a pair.
const Object* attributesOf(const Object& object) {
  if (object.calledName() == "tensordict._reductions._make_td") return &object.at(1);
  const Object* state = object.state;
  return state != nullptr && state->kind == Object::Kind::Tuple && state->count() == 2 ? &state->at(1) : state;
}

class TorchObjects {
 public:
  explicit TorchObjects(const FileTree& archive) : m_file(archive.describe(kTorchPickleFile)), m_tensors(archive) {}

  Node convert(const Object& object) {
    m_weight += kNodeWeight + std::ssize(object.text);
    checkWeight();
    if (std::ranges::find(m_open, &object) != m_open.end())
      return Opaque{"a reference to the " + object.className() + " that holds it"};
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

  Node convertByKind(const Object& object) {
    if (auto value = plainValue(object)) return Value(std::move(*value));
    if (auto tensor = m_tensors.rebuild(object)) return std::move(*tensor);
    if (isPlainDict(object)) return withEntries({}, object);
    if (object.kind == Object::Kind::List || object.kind == Object::Kind::Tuple) return convertList(object);
    if (const Object* attributes = attributesOf(object)) {
      if (attributes->find("_tensordict") != nullptr && attributes->find("_batch_size") != nullptr)
        return convertTensorDict(*attributes);
      if (attributes->find("tensordicts") != nullptr && attributes->find("stack_dim") != nullptr)
        return convertStack(*attributes);
      if (attributes->find("tensordict") != nullptr && attributes->find("non_tensordict") != nullptr)
        return convertTensorclass(object, *attributes);
    }
    return Opaque{object.kind == Object::Kind::Name ? object.text : "a pickled " + object.className()};
  }

  TensorDict withEntries(TensorDict dict, const Object& object) {
    for (std::size_t i = 0; i < object.entries.size(); ++i) {
      const auto& [key, value] = object.entries[i];
      const auto plain = plainValue(*key);
      std::string name = key->kind == Object::Kind::Text ? key->text : (plain ? plain->dump() : key->className());
      if (dict.placeOf(name)) name += " #" + std::to_string(i);  // 1 and "1" are different keys in Python
      m_weight += std::ssize(name);
      dict.adopt(std::move(name), convert(*value));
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
    TensorDict dict;
    for (const Object* item : list.items) dict.adopt(std::to_string(dict.entries().size()), convert(*item));
    return dict;
  }

  TensorDict convertTensorDict(const Object& attributes) {
    DictTraits traits{pickledShape(*attributes.find("_batch_size"))};
    if (const Object* device = attributes.find("_device"); device != nullptr && device->kind == Object::Kind::Call) {
      const Json name = plainValue(*device).value_or(Json());
      if (name.as<std::string>() != nullptr) traits.device = *name.as<std::string>();
    }
    return withEntries(TensorDict(std::move(traits)), *attributes.find("_tensordict"));
  }

  Node convertStack(const Object& attributes) {
    std::vector<Node> members;
    for (const Object* member : attributes.find("tensordicts")->items) members.push_back(convert(*member));
    // A stack of non-tensor data is one value for each row.
    Json::Array rows;
    for (const Node& member : members) {
      if (const auto* value = member.as<Value>()) rows.push_back(*value->json);
    }
    if (!rows.empty() && rows.size() == members.size()) return Value(std::move(rows), DataRole::PerRow);
    return stackOfSoundMembers(std::move(members), attributes.find("stack_dim")->toInteger(), m_file);
  }

  Node convertTensorclass(const Object& object, const Object& attributes) {
    const Object& fields = *attributes.find("non_tensordict");
    if (const Object* data = fields.find("data"); data != nullptr && object.className().ends_with(".NonTensorData"))
      return convert(*data);
    Node tensors = convert(*attributes.find("tensordict"));
    const auto* dict = tensors.as<TensorDict>();
    if (dict == nullptr || dict->isStack()) return tensors;
    DictTraits traits = dict->traits();
    traits.className = object.className();
    TensorDict result(std::move(traits));
    for (const auto& [name, node] : dict->entries()) result.adopt(name, node);
    const TensorDict plainFields = withEntries({}, fields);
    for (auto [name, node] : plainFields.entries()) {
      if (auto* value = node.as<Value>()) value->role = DataRole::ClassField;
      result.adopt(std::move(name), std::move(node));
    }
    return result;
  }

  std::string m_file;
  TorchTensors m_tensors;
  std::vector<const Object*> m_open;
  /// Containers by object and depth. One that is used again is shared, so the limit is met before memory is spent.
  std::map<std::pair<const Object*, std::size_t>, Converted> m_converted;
  std::int64_t m_weight = 0;
};

}  // namespace

Node readTorchSave(const FileTree& archive) {
  try {
    const Pickle pickle(archive.read(kTorchPickleFile));
    return TorchObjects(archive).convert(pickle.root());
  } catch (const Error& error) {
    throw error.inFile(archive.describe(kTorchPickleFile));
  }
}

}  // namespace tdscope
