#pragma once
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/base/job.h"
#include "core/dict/jagged.h"
#include "core/serial/json.h"
#include "core/tensor/tensor.h"
#include "core/vocabulary/node_kind.h"
#include "core/vocabulary/tensors/key.h"

namespace tdscope {

/// Non-tensor data that is JSON.
struct Value {
  std::shared_ptr<const Json> json;
  DataRole role = DataRole::Shared;

  explicit Value(Json content, DataRole dataRole = DataRole::Shared)
      : json(std::make_shared<const Json>(std::move(content))), role(dataRole) {}
};

/// Sound data that cannot be shown: a pickled Python object, which is never executed, or a type that is not supported.
struct Opaque {
  std::string description;
  DataRole role = DataRole::Shared;
  SourcePtr pickle;  ///< The whole pickle, where the object has one to itself and so can be copied.
  bool holdsTensorData = false;
  /// Of what is stored, for telling two apart. Blocks, and throws Error and Cancelled. Null if that cannot be reached.
  std::function<std::uint64_t(const Job&)> checksum;
  std::shared_ptr<const Json> state;  ///< What the pickle was saved with, where that is plain data.

  /// For a part of the rows, for which the pickle no longer stands.
  [[nodiscard]] Opaque withoutPickle() const { return {description, role, nullptr, holdsTensorData, checksum}; }
};

/// An entry that could not be read.
struct Damaged {
  std::string error;  ///< Names the file and the cause.
};

class Node;
struct Entry;

/// Named nodes in insertion order, under one batch size. A cheap value: copies share their entries until one changes,
/// though they go on sharing their tensors' bytes. Reading one is safe on any number of threads.
///
/// Operations on whole dicts are free functions in core/container.
class TensorDict {
 public:
  TensorDict() = default;
  explicit TensorDict(DictTraits traits);
  /// Throws as set() does.
  TensorDict(const Shape& batchSize, std::initializer_list<Entry> entries);
  /// Throws Error unless the members are dicts of one batch size. Damaged members are kept.
  [[nodiscard]] static TensorDict lazyStack(std::vector<Node> members, std::size_t stackDim);

  [[nodiscard]] const DictTraits& traits() const;
  [[nodiscard]] const Shape& batchSize() const { return traits().batchSize; }
  [[nodiscard]] const std::optional<std::string>& device() const { return traits().device; }
  [[nodiscard]] bool isStack() const { return traits().stackDim.has_value(); }

  /// The same entries under other traits, of the same batch size and stacking.
  [[nodiscard]] TensorDict withTraits(DictTraits traits) const;

  // By nested key, as in Python: on a lazy stack, a key is one of its members' keys. Every Error names the key, and
  // leaves the dict as it was.

  [[nodiscard]] bool contains(const Key& key) const { return containsFrom(key, 0, false); }
  /// A leaf is anything but a dict.
  [[nodiscard]] bool containsLeaf(const Key& key) const { return containsFrom(key, 0, true); }
  /// Through a lazy stack, a tensor is a stacked copy of the members' own, and a dict is a lazy stack.
  [[nodiscard]] Node get(const Key& key) const;
  [[nodiscard]] Node operator[](const Key& key) const;
  /// The same, for a key that must hold a tensor.
  [[nodiscard]] Tensor tensor(const Key& key) const;
  /// Inserts or replaces, making dicts on the way. Never casts: the node keeps its storage and its device. Its leading
  /// sizes must be the batch size.
  void set(const Key& key, Node node);
  /// Does nothing if the key is absent.
  void erase(const Key& key);

  /// While it is locked, no entry can be set or erased at any level. Copies of it are locked too.
  void lock() { setLocked(true); }
  void unlock() { setLocked(false); }
  [[nodiscard]] bool isLocked() const;

  /// NumPy indexing of the batch dimensions, as views; see indexNode().
  [[nodiscard]] TensorDict operator[](const Index& index) const;

  // The entries as they are held, which for a lazy stack are its members "0", "1", ...

  [[nodiscard]] std::span<const Entry> entries() const;
  /// For a lazy stack: the keys that all members have in one shape and dtype, stacked with no copy. They are further
  /// views of what entries() holds, so walks and totals leave them out.
  [[nodiscard]] std::span<const Entry> stackedViews() const;
  /// An entry or a stacked view. Null if absent.
  [[nodiscard]] const Node* child(std::string_view name) const;
  /// The same, or a tensor whose shape or dtype differs between a stack's members. Where those are the rows, it is
  /// jagged. Otherwise each row has their values joined into one vector.
  [[nodiscard]] const Node* unevenChild(std::string_view name) const;
  /// The entry's place in entries().
  [[nodiscard]] std::optional<std::size_t> placeOf(std::string_view name) const;
  /// Inserts or replaces with no check, for readers: what a file holds stays readable even where it is inconsistent.
  /// Returns whether the name is new.
  bool adopt(std::string_view name, Node node);
  /// Makes room for this many entries, which spares copying them as they are added.
  void reserve(std::size_t entryCount);
  /// A dict of the same names and traits but for the batch size, with what `change` makes of each entry. An Error from
  /// it gets the entry's key.
  [[nodiscard]] TensorDict transformed(const Shape& batchSize, FunctionRef<Node(const Entry&)> change) const;

 private:
  struct Body;
  /// How far a key leads through plain dicts: `node` is the entry of `dict` named by the key's name at `depth`, if any.
  struct Reached {
    const TensorDict* dict;
    std::size_t depth;
    const Node* node;
  };

  /// Not shared with any copy, and so ready to be changed.
  Body& ownBody();
  [[nodiscard]] const TensorDict& stackedDict(bool withUneven = false) const;
  [[nodiscard]] Reached reach(const Key& key, std::size_t depth) const;
  [[nodiscard]] bool containsFrom(const Key& key, std::size_t depth, bool leafOnly) const;
  [[nodiscard]] Node getFrom(const Key& key, std::size_t depth) const;
  void checkSet(const Key& key, std::size_t depth, const Node& node) const;
  void setFrom(const Key& key, std::size_t depth, Node node);
  void eraseFrom(const Key& key, std::size_t depth);
  void setLocked(bool locked);

  std::shared_ptr<Body> m_body;  // null for an empty dict with no traits
};

class Node {
 public:
  Node(TensorDict dict) : m_held(std::move(dict)) {}
  Node(Tensor tensor) : m_held(std::move(tensor)) {}
  Node(Jagged jagged) : m_held(std::move(jagged)) {}
  Node(Value value) : m_held(std::move(value)) {}
  Node(Opaque opaque) : m_held(std::move(opaque)) {}
  Node(Damaged damaged) : m_held(std::move(damaged)) {}

  [[nodiscard]] NodeKind kind() const;
  /// Null unless the node is a T.
  template <typename T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&m_held);
  }
  template <typename T>
  [[nodiscard]] T* as() {
    return std::get_if<T>(&m_held);
  }
  /// A tensor, or a jagged leaf's components in a row; else null.
  [[nodiscard]] const Tensor* values() const;
  /// A tensor's shape, a dict's batch size, or a jagged leaf's component count.
  [[nodiscard]] std::optional<Shape> shape() const;

  /// A dict's are in its traits.
  [[nodiscard]] const Attributes& attributes() const;
  /// With these as well as its own.
  [[nodiscard]] Node withAttributes(const Attributes& more) const;
  /// For what is made of a leaf: `other`, with this leaf's attributes.
  [[nodiscard]] Node holding(Node other) const {
    if (m_attributes) other.m_attributes = m_attributes;
    return other;
  }

  /// Whether it can be an entry of a dict of that batch size.
  [[nodiscard]] bool fitsBatch(const Shape& batchSize) const;

  /// Throws a damaged node's error, for callers that cannot go on without its content.
  void throwIfDamaged() const;

  /// The node at `key` below this one. A damaged node on the way stands for everything under it. Null if absent.
  [[nodiscard]] const Node* find(const Key& key) const;
  /// The same, or what TensorDict::unevenChild() leads to. Throws Error, listing the names that do exist.
  [[nodiscard]] const Node& at(const Key& key) const;

 private:
  std::variant<TensorDict, Tensor, Jagged, Value, Opaque, Damaged> m_held;
  Attributes m_attributes;
};

struct Entry {
  std::string name;
  Node node;
};

inline Node TensorDict::get(const Key& key) const { return getFrom(key, 0); }
inline Node TensorDict::operator[](const Key& key) const { return getFrom(key, 0); }

}  // namespace tdscope
