#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/dict/ring.h"
#include "core/dict/tensor_dict.h"
#include "core/tensor/complex_parts.h"

namespace tdscope {

/// How far a full ring buffer's oldest row can be trusted.
enum class RingOrder : std::uint8_t {
  Known,     ///< Recorded or given, or the data is no ring.
  Inferred,  ///< From where the trajectory ids drop.
  Unknown,   ///< The rows are taken as they are stored.
};

/// What the rows along a dataset's first dimension mean. Plain data has the default: all filled, oldest first.
struct RowModel {
  std::optional<std::int64_t> filledRows;  ///< Later rows were never written, and may hold anything.
  std::size_t timeAxis = 0;
  std::int64_t oldestRow = 0;  ///< Where a ring buffer that has wrapped starts.
  bool isEstimated = false;    ///< The filled rows were judged from the data, since nothing records them.
  RingOrder order = RingOrder::Known;
  std::optional<std::int64_t> recordedLength;  ///< TorchRL's `len`, which counts steps over one or more dimensions.
};

/// Something in a file that is no part of the tree, and so is lost in a copy.
struct Unshown {
  Key key;                 ///< What it belongs to.
  std::string what;        ///< Its kind, in the plural: "HDF5 attributes".
  std::string detail;      ///< "units, scale"
  bool isContent = false;  ///< Data in its own right, which a verdict therefore does not cover.
};

/// Where to find the parts of a step, as parseKey() reads them. An empty one is found by TorchRL's conventions.
struct StepKeys {
  std::string done;
  std::string reward;
  std::string id;
};

/// How the user asked for a path to be read.
struct OpenOptions {
  bool groupDottedNames = false;  ///< Show "a.b" as "b" in a dict "a".
  /// For a folder whose metadata is lost, how to read a file: "KEY=DTYPE" or "KEY=DTYPE:SHAPE", where one size may be
  /// -1.
  std::vector<std::string> rawLeaves;
  std::vector<std::string> derived;  ///< Entries to add, each "KEY = EXPRESSION".
  // These replace what the dataset says, or what is estimated, of its rows.
  std::optional<std::int64_t> filledRows;
  std::optional<std::int64_t> oldestRow;
  std::optional<std::size_t> timeAxis;
  StepKeys stepKeys;
};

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
  bool isNamedAfterFile = false;  ///< Its one entry has no key of its own, as in a .npy file.
  bool lacksMetadata = false;     ///< Its leaves are bare files, shown as bytes unless the options say otherwise.
  std::string memmapPath;         ///< What Python's load_memmap takes to load it, if anything.
  std::string originPath;         ///< For the result of a move, the dataset on disk whose files it may still map.
  bool isTemporary = false;       ///< Made by a move, and gone once released.

  /// The folder or file that no output may be written into.
  [[nodiscard]] const std::string& protectedPath() const { return path.empty() ? originPath : path; }

  [[nodiscard]] const TensorDict& dict() const { return *root.as<TensorDict>(); }
};

using DatasetPtr = std::shared_ptr<const Dataset>;

/// A sentence for the filled length and one for the order of the rows, where these are guessed.
[[nodiscard]] std::vector<std::string> describeGuesses(const RowModel& rows);
/// A line for each kind: "HDF5 attributes: a (units), b (scale) and 3 more".
[[nodiscard]] std::vector<std::string> describeUnshown(const std::vector<Unshown>& unshown);
/// The same for those that are content.
[[nodiscard]] std::vector<std::string> describeUnreadContent(const Dataset& dataset);

/// Part of a dataset, as plain data.
struct Selection {
  Key key;
  std::string index;
  bool filledOnly = false;   ///< Leave out unfilled rows, before the index applies.
  bool oldestFirst = false;  ///< Count a ring buffer's rows from the oldest, before the index applies.
  ComplexPart part =
      ComplexPart::Magnitude;  ///< What plots and statistics take of complex values; nothing else heeds it.

  bool operator==(const Selection&) const = default;
};

/// True if the first dimension of the node at `key` is the dataset's rows.
[[nodiscard]] bool followsRows(const Dataset& dataset, const Key& key);
/// The slice that leaves out the node's unfilled rows; empty if it has none.
[[nodiscard]] Index filledIndex(const Dataset& dataset, const Key& key);
/// How the selection counts the node's rows. Its oldest row is 0 unless they are counted by age, and that differs.
[[nodiscard]] Ring ringOf(const Dataset& dataset, const Selection& selection);
/// The same values, with rows numbered as stored and maybe in another order. Empty for a slice that takes only some of
/// the rows on both sides of a ring's seam.
[[nodiscard]] std::optional<Selection> inStoredOrder(const Dataset& dataset, const Selection& selection);
/// The selected node, as a view. Touches no disk. Throws Error for a wrong key or index.
[[nodiscard]] Node resolve(const Dataset& dataset, const Selection& selection);
/// The same for `node`, which stands in for the one at the selection's key and has its rows.
[[nodiscard]] Node applySelection(const Dataset& dataset, const Selection& selection, const Node& node);
/// The values of the selected leaf. Throws Error if it is anything else.
[[nodiscard]] Tensor resolveValues(const Dataset& dataset, const Selection& selection);

}  // namespace tdscope
