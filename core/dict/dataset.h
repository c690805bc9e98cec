#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/dict/ring.h"
#include "core/dict/step_layout.h"
#include "core/dict/tensor_dict.h"
#include "core/dict/walk.h"
#include "core/tensor/complex_parts.h"
#include "core/vocabulary/loss.h"
#include "core/vocabulary/open_options.h"
#include "core/vocabulary/selection.h"

namespace tdscope {

/// Something in a file that is no part of the tree, and so is lost in a copy.
struct Unshown {
  Key key;                 ///< What it belongs to.
  std::string what;        ///< Its kind, in the plural: "HDF5 attributes".
  std::string detail;      ///< "units, scale"
  bool isContent = false;  ///< Data in its own right, which a verdict therefore does not cover.
  bool isEntry = false;    ///< It would be one of the tree's if it could, so a copy without it loses data.

  [[nodiscard]] Loss asLoss() const { return {key, isEntry ? LossKind::Data : LossKind::Form, what, detail}; }
};

/// A file that goes with a tree, and is copied as it is.
struct Companion {
  std::string path;  ///< Within the dataset's folder.
  Tensor bytes;
};

/// A replay buffer whose rows are not the dataset's own, as one in a training checkpoint.
struct InnerBuffer {
  Key key;          ///< Of the dict that holds its steps.
  Shape batchSize;  ///< At full capacity.
  RowModel rows;
  std::vector<Range> runs;   ///< The rows that hold steps, where those are not simply the first.
  std::optional<Key> state;  ///< Of the dict that has its length and cursor too, if the tree has those.
};

/// A look for a fault in a file whose values can be read all the same.
struct Verification {
  Key key;
  /// Throws an Error that names the file. It may read all of that, or only what holds the given leaves.
  std::function<void(const std::vector<Leaf>&, const Job&)> run;
  bool isOfValues = true;  ///< The fault would be in them, and so in a copy too.
};

struct Writer;

/// An immutable snapshot. Reloading makes a new one, over new sources.
struct Dataset {
  std::string name;
  std::string path;  ///< Empty for one that lives only in this process.
  std::string format;
  Node root = TensorDict();  ///< Always a dict or a lazy stack.
  RowModel rows;
  std::vector<std::string> notes;
  std::vector<Unshown> unshown;
  OpenOptions options;
  bool isNamedAfterFile = false;   ///< Its one entry has no key of its own, as in a .npy file.
  bool lacksMetadata = false;      ///< Its leaves are bare files, shown as bytes unless the options say otherwise.
  bool mayHaveComponents = false;  ///< It is a checkpoint, of which `OpenOptions::allComponents` may show more.
  std::string memmapPath;          ///< What Python's load_memmap takes to load it, if anything.
  std::string originPath;          ///< For the result of a move, the dataset on disk whose files it may still map.
  bool isTemporary = false;        ///< Made by a move, and gone once released.
  std::shared_ptr<const Dataset> shared;  ///< For one that another process shares: the same, read with no options.
  StepLayout layout;
  bool showsPriorities = false;         ///< kPriorityKey was added to what the storage holds.
  std::vector<std::string> otherFiles;  ///< Those outside `path` that its values are in.
  std::int64_t openedNanoseconds = 0;   ///< Since 1970; just before its files were first looked at.

  std::string episodeFileSuffix;  ///< Set if each of its entries is a file with the steps of one episode.
  /// Set where a copy should stay what this is, though the same name would choose another format for other sources.
  const Writer* writer = nullptr;
  std::vector<Companion> companions;  ///< For that writer.
  std::vector<Verification> verifications;
  std::vector<InnerBuffer> innerBuffers;
  std::optional<Node> uncutRoot;  ///< Set if `root` has only the chosen rows of its inner buffers.

  /// The folder or file that no output may be written into.
  [[nodiscard]] const std::string& protectedPath() const { return path.empty() ? originPath : path; }

  [[nodiscard]] const TensorDict& dict() const { return *root.as<TensorDict>(); }
};

inline const Key kPriorityKey{"sampler", "priority"};

using DatasetPtr = std::shared_ptr<const Dataset>;

/// A line for each kind of content that is not shown, as listLosses() has them.
[[nodiscard]] std::vector<std::string> describeUnreadContent(const Dataset& dataset);

/// As its files hold them, before any steps were joined or rows cut.
[[nodiscard]] std::vector<Leaf> storedLeavesOf(const Dataset& dataset);

/// Its options under this choice of rows, less those that change nothing in it.
[[nodiscard]] OpenOptions effectiveOptions(const Dataset& dataset, RowChoice choice);

/// True if the node has one item for each position along the first of these batch dimensions.
[[nodiscard]] bool startsWithRows(const Node& node, const Shape& batchSize);
/// True if the first dimension of the node at `key` is the dataset's rows.
[[nodiscard]] bool followsRows(const Dataset& dataset, const Key& key);
/// The selection's own choice, or else the dataset's.
[[nodiscard]] inline RowChoice rowChoiceOf(const Dataset& dataset, const Selection& selection) {
  return selection.rows.value_or(dataset.options.rowChoice);
}
/// The rows that count, in order of time.
[[nodiscard]] inline Selection inTimeOrder(const Dataset& dataset, Key key = {}, std::string index = {}) {
  return {std::move(key), std::move(index), RowChoice{dataset.options.rowChoice.filledOnly, true}};
}
/// The number under which the user knows the row of this age, in the node at `key`.
[[nodiscard]] std::int64_t rowNumberOf(const Dataset& dataset, const Key& key, std::int64_t age);
/// The slice that leaves out the selected node's unfilled rows; empty if it has none, or they count too.
[[nodiscard]] Index filledIndex(const Dataset& dataset, const Selection& selection);
/// How the selection counts the node's rows. Its oldest row is 0 unless they are counted by age, and that differs.
[[nodiscard]] Ring ringOf(const Dataset& dataset, const Selection& selection);
/// The same values, with rows numbered as stored and maybe in another order. Empty for a slice that takes only some of
/// the rows on both sides of a ring's wrap point.
[[nodiscard]] std::optional<Selection> inStoredOrder(const Dataset& dataset, const Selection& selection);
/// The selected node, as a view. Touches no disk. Throws Error for a wrong key or index.
[[nodiscard]] Node resolve(const Dataset& dataset, const Selection& selection);
/// The same for `node`, which stands in for the one at the selection's key and has its rows.
[[nodiscard]] Node applySelection(const Dataset& dataset, const Selection& selection, const Node& node);
/// The values of the selected leaf. Throws Error if it is anything else.
[[nodiscard]] Tensor resolveValues(const Dataset& dataset, const Selection& selection);

}  // namespace tdscope
