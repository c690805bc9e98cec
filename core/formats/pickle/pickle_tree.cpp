#include "core/formats/pickle/pickle_tree.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/arrays/elements.h"
#include "core/formats/fitting.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickled_data.h"
#include "core/formats/pickle/pickled_kinds.h"
#include "core/tensor/sources/source_views.h"
#include "core/vocabulary/results/picture_coding.h"

namespace tdscope {
namespace {

constexpr std::int64_t kMostPickledNodes = 1'000'000;

/// TorchScript wraps a list or a dict in a call that says its type.
const PickleObject& withoutTypeTags(const PickleObject& object) {
  return object.calledName().starts_with("torch.jit._pickle.") ? object.at(0) : object;
}

}  // namespace

PickleTree::PickleTree(std::shared_ptr<const Pickle> pickle, TorchStorages storages, const Candidate& file,
                       std::string label, Dataset& dataset, const Job& job)
    : m_pickle(std::move(pickle)),
      m_storages(std::move(storages)),
      m_file(file),
      m_label(std::move(label)),
      m_dataset(dataset),
      m_job(job) {}

void PickleTree::weigh(std::int64_t bytes) {
  m_weight = saturatingAdd(m_weight, bytes);
  if (m_weight > kMostPickledNodes * kNodeWeight) {
    throw Error(ErrorKind::Refused,
                "the pickle unfolds past the limit of " + formatCount(kMostPickledNodes) + " entries");
  }
}

void PickleTree::noteUnshown(const char* what, std::string detail, bool isContent) {
  m_dataset.unshown.push_back({m_key, what, std::move(detail), isContent});
}

void PickleTree::note(const std::string& sentence) {
  if (std::ranges::count(m_dataset.notes, sentence) == 0) m_dataset.notes.push_back(sentence);
}

Node PickleTree::convert(const PickleObject& object) {
  m_job.checkpoint();
  weigh(kNodeWeight + std::ssize(object.text));
  if (const auto holder = std::ranges::find(m_open, &object); holder != m_open.end()) {
    return Opaque{
        .description = "a reference to the " + object.className() + " that holds it",
        .checksum = [levelsUp = static_cast<std::uint64_t>(m_open.end() - holder)](const Job&) { return levelsUp; }};
  }
  // Bytes are opened once, however deep they lie.
  const std::pair place(&object, object.kind == PickleObject::Kind::Bytes ? 0 : m_open.size());
  if (const auto known = m_containers.find(place); known != m_containers.end()) {
    weigh(known->second.second);
    return known->second.first;
  }
  const std::int64_t before = m_weight;
  const std::size_t depth = m_key.size();
  m_open.push_back(&object);
  Node node = readOrDamaged(m_label, [&] {
    checkNesting(m_open.size());
    return convertByKind(object);
  });
  m_open.pop_back();
  m_key.resize(depth);
  if (object.kind == PickleObject::Kind::Bytes || (node.as<TensorDict>() != nullptr && !m_instances.contains(&object)))
    m_containers.emplace(place, std::pair(node, m_weight - before));
  weigh(0);
  return node;
}

Node PickleTree::convertUnder(const std::string& name, const PickleObject& object) {
  m_key.push_back(name);
  Node node = convert(object);
  m_key.pop_back();
  return node;
}

void PickleTree::add(TensorDict& dict, std::string name, const PickleObject& object) {
  if (dict.placeOf(name)) name += " #" + std::to_string(dict.entries().size());  // 1 and "1" differ in Python
  weigh(std::ssize(name));
  dict.adopt(name, convertUnder(name, object));
}

void PickleTree::addEntries(TensorDict& dict, const PickleObject& object) {
  for (const auto& [key, value] : object.entries) {
    std::string name = keyName(*key);
    if (key->kind != PickleObject::Kind::Text) noteUnshown("the types of keys, which become strings", name);
    add(dict, std::move(name), *value);
  }
}

Node PickleTree::convertByKind(const PickleObject& object) {
  if (auto value = plainValue(object)) {
    if (object.kind == PickleObject::Kind::Call) weigh(std::ssize(value->dump()));
    return Value(std::move(*value));
  }
  if (object.kind == PickleObject::Kind::Bytes) return convertBytes(object);
  if (const PickleObject& inner = withoutTypeTags(object); &inner != &object) return convert(inner);
  if (const PickleObject* sequence = sequenceOf(object)) return convertSequence(*sequence);
  if (isPlainDict(object)) {
    if (object.state != nullptr && !object.state->entries.empty())
      noteUnshown("attributes of dicts", object.state->entries.front().first->text);
    TensorDict dict;
    addEntries(dict, object);
    return dict;
  }
  try {
    for (const auto kind : {convertTorchTensor, convertNumpyArray, convertTensorDict}) {
      if (auto node = kind(*this, object)) return std::move(*node);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unsupported) throw;
    Opaque unread = opaqueOf(object, error.what());
    unread.holdsTensorData = true;
    return unread;
  }
  return object.kind == PickleObject::Kind::Call ? convertInstance(object)
                                                 : opaqueOf(object, "a reference to something outside the pickle");
}

TensorDict PickleTree::numbered(std::span<const PickleObject* const> items) {
  noteUnshown("the types of lists and tuples, which become dicts keyed 0, 1, ...", {});
  TensorDict dict;
  for (const PickleObject* item : items) add(dict, std::to_string(dict.entries().size()), *item);
  return dict;
}

Node PickleTree::convertSequence(const PickleObject& sequence) {
  // A long run of numbers, such as a history of losses, reads better as one value than as a row for each. Any
  // other list is tried as one if it could not be shown otherwise.
  constexpr std::size_t kLongList = 1000;
  const auto& items = sequence.items;
  const auto isNumber = [](const PickleObject* item) {
    return item->kind == PickleObject::Kind::Int || item->kind == PickleObject::Kind::Float ||
           item->calledName().ends_with(".multiarray.scalar");
  };
  if (items.size() >= kMostPickledNodes || (items.size() > kLongList && std::ranges::all_of(items, isNumber))) {
    if (auto numbers = valueOf(sequence)) return Value(std::move(*numbers));
  }
  // So do the frames of a video, each of which is the bytes of a picture.
  if (!items.empty() && items.front()->kind == PickleObject::Kind::Bytes) {
    const SourcePtr first = m_pickle->bytesOf(*items.front());
    if (pictureCodingOf(readBytes(first, 0, std::min(first->byteSize(), kPictureMagicBytes)))) {
      if (auto frames = jaggedOf(items)) return std::move(*frames);
    }
  }
  return numbered(items);
}

std::optional<Node> PickleTree::jaggedOf(std::span<const PickleObject* const> items) {
  std::vector<Tensor> components;
  for (const PickleObject* item : items) {
    weigh(kNodeWeight);
    if (item->kind != items.front()->kind) return std::nullopt;
    const Node node = item->kind == PickleObject::Kind::Bytes ? wholeFile(m_pickle->bytesOf(*item))
                      : isNumpyArray(*item)                   ? convert(*item)
                                                              : Node(TensorDict());
    const auto* tensor = node.as<Tensor>();
    if (tensor == nullptr || tensor->rank() == 0) return std::nullopt;
    components.push_back(*tensor);
    if (tensor->dtype() != components[0].dtype() || tensor->rank() != components[0].rank()) return std::nullopt;
  }
  if (components.empty()) return std::nullopt;
  return Jagged::of(components, components[0].dtype(), components[0].rank());
}

Node PickleTree::convertBytes(const PickleObject& object) {
  const Candidate inner = m_file.inner(m_pickle->bytesOf(object), m_label + ":" + formatKey(m_key));
  try {
    if (const Format* format = formatOf(inner)) {
      const std::int64_t before = *m_file.innerEntries;
      Node node = readInnerFile(*format, inner, m_key, m_dataset, m_job);
      weigh((*m_file.innerEntries - before) * kNodeWeight);
      return node;
    }
  } catch (const Error& error) {
    // Any bytes may happen to start as a format does, but hardly as a zip or a .npy file does.
    if (inner.head.starts_with("PK") || inner.head.starts_with("\x93NUMPY") || error.kind() == ErrorKind::Refused)
      throw;
  }
  const bool isText = inner.content->byteSize() == std::ssize(inner.head) && isUtf8(inner.head) &&
                      !isBinary(inner.head) && !inner.head.ends_with('\0');
  return isText ? Node(Value(inner.head)) : Node(wholeFile(inner.content));
}

// Objects refer to each other far more than containers do. So each is unfolded once, and all share a limit of their
// own, past which they are opaque and the rest of the file still reads.
Node PickleTree::convertInstance(const PickleObject& object) {
  constexpr std::int64_t kMostRepeatedNodes = 1000;
  if (const auto known = m_instances.find(&object); known != m_instances.end()) {
    auto& [node, weight, depth, key, isInTree] = known->second;
    if (!std::exchange(isInTree, true)) {
      key = m_key;
    } else if (weight > kMostRepeatedNodes * kNodeWeight || m_open.size() > depth + kMaxNesting / 4) {
      const std::string text = "the same " + object.className() + " as " + formatKey(key);
      return Opaque{.description = text, .checksum = [text](const Job&) { return std::hash<std::string>()(text); }};
    }
    weigh(weight);
    return node;
  }
  const bool isOutermost = !std::exchange(m_isInInstance, true);
  if (isOutermost) std::swap(m_weight, m_weightOfInstances);
  const std::int64_t before = m_weight;
  Node node = readOrDamaged(m_label, [&]() -> Node {
    auto module = convertModule(*this, object);
    return module ? std::move(*module) : stateOf(object);
  });
  const std::int64_t weight = m_weight - before;
  const bool isPastLimit = m_weight > kMostPickledNodes * kNodeWeight;
  if (isOutermost) {
    m_isInInstance = false;
    std::swap(m_weight, m_weightOfInstances);
  }
  if (isPastLimit && isOutermost) {
    return opaqueOf(object, "a pickled " + object.className() + ", which unfolds past the limit of " +
                                formatCount(kMostPickledNodes) + " entries");
  }
  m_instances.emplace(&object, Converted{node, weight, m_open.size(), m_key});
  return node;
}

TensorDict PickleTree::stateOf(const PickleObject& object) {
  TensorDict dict(DictTraits{.objectClass = object.className()});
  const auto addItems = [&](std::span<const PickleObject* const> items) {
    for (std::size_t i = 0; i < items.size(); ++i) add(dict, std::to_string(i), *items[i]);
  };
  std::span<const PickleObject* const> arguments = object.arguments->items;
  if (object.isMadeByHelper()) {
    // What it was given is the content of the dict, list or tuple that it derives from.
    const bool hasBase = object.calledName().ends_with("._reconstructor");
    arguments = arguments.subspan(std::min<std::size_t>(hasBase ? 2 : 1, arguments.size()));
    if (hasBase && arguments.size() == 1 && arguments[0]->kind == PickleObject::Kind::None) arguments = {};
  }
  const bool hasOnlyArguments = object.state == nullptr && object.entries.empty() && object.items.empty();
  if (arguments.size() == 1 && isPlainDict(*arguments[0])) {
    addEntries(dict, *arguments[0]);
  } else if (hasOnlyArguments) {
    addItems(arguments);
  } else {
    for (std::size_t i = 0; i < arguments.size(); ++i) add(dict, "argument " + std::to_string(i), *arguments[i]);
  }
  if (object.callee->kind != PickleObject::Kind::Name) add(dict, "callable", *object.callee);
  addEntries(dict, object);
  addItems(object.items);
  if (object.state == nullptr) return dict;

  const PickleObject& state = withoutTypeTags(*object.state);
  const auto isAttributes = [](const PickleObject* part) {
    return isPlainDict(*part) || part->kind == PickleObject::Kind::None;
  };
  if (isPlainDict(state)) {
    addEntries(dict, state);
  } else if (state.kind != PickleObject::Kind::Tuple) {
    add(dict, "state", state);
  } else if (state.count() == 2 && std::ranges::all_of(state.items, isAttributes)) {
    for (const PickleObject* part : state.items) addEntries(dict, *part);  // its __dict__, and its slots
  } else {
    addItems(state.items);
  }
  return dict;
}

std::optional<Json> PickleTree::valueOf(const PickleObject& object, std::int64_t mostNumbers, std::size_t depth) {
  weigh(std::int64_t{sizeof(Json)} + std::ssize(object.text));
  if (object.kind != PickleObject::Kind::Call) {
    if (auto value = plainValue(object)) return value;
  }
  if (depth > kMaxNesting) return std::nullopt;  // as where it holds itself
  if (const PickleObject& inner = withoutTypeTags(object); &inner != &object)
    return valueOf(inner, mostNumbers, depth + 1);
  if (const PickleObject* sequence = sequenceOf(object)) {
    Json::Array items;
    for (const PickleObject* item : sequence->items) {
      auto value = valueOf(*item, mostNumbers, depth + 1);
      if (!value) return std::nullopt;
      items.push_back(std::move(*value));
    }
    return Json(std::move(items));
  }
  if (isPlainDict(object)) {
    Json::Object members;
    for (const auto& [key, item] : object.entries) {
      const bool isNamed = key->kind == PickleObject::Kind::Text || mostNumbers > 0;
      auto value = isNamed ? valueOf(*item, mostNumbers, depth + 1) : std::nullopt;
      if (!value) return std::nullopt;
      members.emplace_back(keyName(*key), std::move(*value));
      weigh(std::ssize(members.back().first));
    }
    return Json(std::move(members));
  }
  // Only its value takes room, and a history may hold millions of NumPy scalars.
  if (auto scalar = numpyScalarOf(*this, object)) return scalar;
  if (m_open.size() + depth > kMaxNesting) return std::nullopt;
  const auto known = m_instances.find(&object);
  const bool wasInTree = known != m_instances.end() && known->second.isInTree;
  const Node node = convert(object);
  if (const auto made = m_instances.find(&object); made != m_instances.end()) made->second.isInTree = wasInTree;
  auto value = jsonOf(node, mostNumbers);
  if (!value) return std::nullopt;
  weigh(std::ssize(value->dump()) * 8);
  if (node.as<TensorDict>() != nullptr) noteUnshown("classes", object.className());
  return value;
}

Opaque PickleTree::opaqueOf(const PickleObject& object, std::string description, DataRole role) {
  if (!m_content) m_content = std::make_shared<const PickleContent>(m_pickle, m_storages);
  return {std::move(description), role, nullptr, m_content->holdsTensorData(object),
          [content = m_content, &object](const Job& job) { return content->checksum(object, job); }};
}

std::optional<PickleTree::TypedStorage> PickleTree::storageOf(const PickleObject& object) {
  if (object.calledName() == "torch.storage._load_from_bytes") {
    if (const auto known = m_inlineStorages.find(&object.at(0)); known != m_inlineStorages.end()) return known->second;
    const OldTorchFile file = OldTorchFile::read(m_pickle->bytesOf(object.at(0)), m_job);
    const PickleObject* id = storageIdOf(file.pickle->root());
    if (id == nullptr) throw Error(ErrorKind::Format, "the bytes of a pickled storage hold something else");
    return m_inlineStorages[&object.at(0)] = {file.storages.open(id->at(2).text), id->at(1).text};
  }
  const PickleObject* id = storageIdOf(object);
  if (id == nullptr || !m_storages.open) return std::nullopt;
  const std::string& name = id->at(2).text;
  SourcePtr& opened = m_openedStorages[name];
  if (!opened) opened = m_storages.open(name);
  TypedStorage storage{opened, id->at(1).text, m_storages.describe(name), m_storages.isBigEndian};
  // Before PyTorch 0.4, a storage could be a view of another: (key, offset, size).
  if (constexpr std::size_t kView = 5; id->count() > kView && id->at(kView).count() == 3) {
    const auto bytesOf = [&](std::size_t place) {
      return checkedByteSize({id->at(kView).at(place).toInteger()}, itemBytes(storageDType(storage.className)));
    };
    storage.bytes = sliceSource(opened, bytesOf(1), bytesOf(2));
  }
  return storage;
}

}  // namespace tdscope
