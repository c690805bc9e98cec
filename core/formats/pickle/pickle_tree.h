#pragma once
#include <map>
#include <unordered_map>

#include "core/formats/format.h"
#include "core/formats/pickle/pickle_content.h"

namespace tdscope {

/// Makes nodes of a pickle's objects, by one rule: an object shows the state that it was saved with. The kinds that
/// need more than that are in pickled_kinds.h, and use the members below. All throw Error and Cancelled.
class PickleTree {
 public:
  /// `file` holds the pickle, which messages call `label`. `dataset` gets the notes.
  PickleTree(std::shared_ptr<const Pickle> pickle, TorchStorages storages, const Candidate& file, std::string label,
             Dataset& dataset, const Job& job);

  /// An object that is broken is a damaged node. Only the limit on the whole tree is an Error.
  [[nodiscard]] Node convert(const PickleObject& object);
  /// The same, for what will be an entry of the object being converted.
  [[nodiscard]] Node convertUnder(const std::string& name, const PickleObject& object);
  /// Adds that entry, under another name if this one is taken.
  void add(TensorDict& dict, std::string name, const PickleObject& object);
  /// The items as one jagged leaf, if all are bytes or all are arrays of one dtype and rank.
  [[nodiscard]] std::optional<Node> jaggedOf(std::span<const PickleObject* const> items);
  /// The items as a dict keyed "0", "1", ...
  [[nodiscard]] TensorDict numbered(std::span<const PickleObject* const> items);

  /// As plain data. Empty if part of it cannot be shown, or is an array of more than `mostNumbers`.
  [[nodiscard]] std::optional<Json> valueOf(const PickleObject& object, std::int64_t mostNumbers = 0,
                                            std::size_t depth = 0);
  /// By the one rule, whatever its class.
  [[nodiscard]] TensorDict stateOf(const PickleObject& object);
  [[nodiscard]] Opaque opaqueOf(const PickleObject& object, std::string description, DataRole role = DataRole::Shared);

  /// Counts bytes that the tree will take, since a small pickle can unfold into any amount.
  void weigh(std::int64_t bytes);
  [[nodiscard]] std::int64_t weight() const { return m_weight + m_weightOfInstances; }
  void noteUnshown(const char* what, std::string detail, bool isContent = false);
  /// Each sentence is kept once.
  void note(const std::string& sentence);

  struct TypedStorage {
    SourcePtr bytes;
    std::string className;
    std::string label;
    bool isBigEndian = false;
  };
  /// Tensors that shared a storage in Python share its source. Empty if the object is no storage.
  [[nodiscard]] std::optional<TypedStorage> storageOf(const PickleObject& object);

  [[nodiscard]] const Pickle& pickle() const { return *m_pickle; }
  [[nodiscard]] const std::string& label() const { return m_label; }
  [[nodiscard]] Dataset& dataset() { return m_dataset; }
  /// Of the object being converted.
  [[nodiscard]] const Key& key() const { return m_key; }

  static constexpr std::int64_t kNodeWeight = 512;

 private:
  struct Converted {
    Node node;
    std::int64_t weight;
    std::size_t depth;
    Key key;
    bool isInTree = true;  ///< False while it has only been made into a value.
  };

  [[nodiscard]] Node convertByKind(const PickleObject& object);
  [[nodiscard]] Node convertSequence(const PickleObject& sequence);
  [[nodiscard]] Node convertBytes(const PickleObject& object);
  [[nodiscard]] Node convertInstance(const PickleObject& object);
  void addEntries(TensorDict& dict, const PickleObject& object);

  std::shared_ptr<const Pickle> m_pickle;
  TorchStorages m_storages;
  const Candidate& m_file;
  std::string m_label;
  Dataset& m_dataset;
  const Job& m_job;

  std::shared_ptr<const PickleContent> m_content;  // made for the first opaque object
  std::map<std::string, SourcePtr> m_openedStorages;
  std::unordered_map<const PickleObject*, TypedStorage> m_inlineStorages;
  Key m_key;
  std::vector<const PickleObject*> m_open;
  /// Containers by object and depth. One that is used again is shared, so the limit is met before memory is spent.
  std::map<std::pair<const PickleObject*, std::size_t>, std::pair<Node, std::int64_t>> m_containers;
  std::unordered_map<const PickleObject*, Converted> m_instances;
  std::int64_t m_weight = 0;
  std::int64_t m_weightOfInstances = 0;
  bool m_isInInstance = false;
};

}  // namespace tdscope
