#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/json.h"
#include "core/dict/jagged.h"
#include "core/dict/key.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// How non-tensor data relates to its dict.
enum class DataRole : std::uint8_t {
  Shared,      ///< One value for the whole batch.
  PerRow,      ///< Nested lists, one item for each element of the batch.
  ClassField,  ///< A plain field of a tensorclass.
};

/// Non-tensor data that is JSON.
struct Value {
  std::shared_ptr<const Json> json;
  DataRole role = DataRole::Shared;

  explicit Value(Json content, DataRole dataRole = DataRole::Shared)
      : json(std::make_shared<const Json>(std::move(content))), role(dataRole) {}
};

/// A pickled Python object, which is never executed.
struct Opaque {
  std::string description;
  DataRole role = DataRole::Shared;
  SourcePtr pickle;  ///< The whole pickle, where the object has one to itself and so can be copied.
};

/// An entry that could not be read.
struct Damaged {
  std::string error;  ///< Names the file and the cause.
};

/// What a dict carries besides its entries.
struct DictTraits {
  Shape batchSize;
  std::optional<std::string> device;    ///< A label only: setting it, or inserting under it, moves nothing.
  std::optional<std::size_t> stackDim;  ///< Set for a lazy stack, whose entries are its members "0", "1", ...
  std::string className;                ///< Set for a tensorclass: "module.Name".
};

class Node;
struct Entry;

/// Named nodes in insertion order, under one batch size. A cheap value: copies share their entries until one changes.
class TensorDict {
 public:
  TensorDict() = default;
  explicit TensorDict(DictTraits traits);
  /// Throws Error unless the members are dicts of one batch size. Damaged members are kept.
  [[nodiscard]] static TensorDict lazyStack(std::vector<Node> members, std::size_t stackDim);

  [[nodiscard]] const DictTraits& traits() const { return m_traits; }
  [[nodiscard]] const Shape& batchSize() const { return m_traits.batchSize; }
  [[nodiscard]] const std::optional<std::string>& device() const { return m_traits.device; }
  [[nodiscard]] bool isStack() const { return m_traits.stackDim.has_value(); }
  [[nodiscard]] const std::vector<Entry>& entries() const;

  /// For a lazy stack: the keys that all members have in one shape and dtype, stacked with no copy. They are further
  /// views of what entries() holds, so walks and totals leave them out.
  [[nodiscard]] const std::vector<Entry>& stackedViews() const;

  /// An entry or a stacked view. Null if absent.
  [[nodiscard]] const Node* child(const std::string& name) const;
  /// The entry's place in entries().
  [[nodiscard]] std::optional<std::size_t> placeOf(const std::string& name) const;

  /// Inserts or replaces, making dicts on the way. Never casts: the node keeps its storage and its device.
  /// Throws Error, naming the key, unless the node's leading sizes are the batch size.
  void set(const Key& key, Node node);
  /// Inserts or replaces with no check, for readers: what a file holds stays readable even where it is inconsistent.
  void adopt(std::string name, Node node);

 private:
  struct Entries;
  struct StackedViews;
  [[nodiscard]] const TensorDict& stackedDict() const;
  void setFrom(const Key& key, std::size_t depth, Node node);

  DictTraits m_traits;
  std::shared_ptr<Entries> m_entries;
  std::shared_ptr<StackedViews> m_stackedViews;  // made when first asked for
};

enum class NodeKind : std::uint8_t { Dict, Stack, Tensor, Jagged, Value, Opaque, Damaged };

/// "dict", "stack", "tensor", ...
[[nodiscard]] std::string_view kindName(NodeKind kind);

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

  /// The node at `key` below this one. A damaged node on the way stands for everything under it. Null if absent.
  [[nodiscard]] const Node* find(const Key& key) const;
  /// The same, but throws Error, listing the names that do exist.
  [[nodiscard]] const Node& at(const Key& key) const;

 private:
  std::variant<TensorDict, Tensor, Jagged, Value, Opaque, Damaged> m_held;
};

struct Entry {
  std::string name;
  Node node;
};

}  // namespace tdscope
