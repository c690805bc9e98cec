#pragma once
#include "core/base/function_ref.h"
#include "core/dict/cataloguing.h"
#include "core/formats/writer.h"
#include "core/vocabulary/plan.h"

namespace tdscope {

// The one way in which values become a file or a folder:
//
//   source -> views -> Writer::fit -> refuse, or stage -> check the source -> rename into place

/// How Plan::preview is made.
inline constexpr CatalogOptions kPreviewOptions{.withStackedViews = false, .withContent = true};

/// What is to be made of a source.
struct Output {
  const Writer* writer = &kMemmapWriter;
  Content content;
  Caveats caveats;  ///< Of making that content.
  /// What each of the content's leaves is made from, where that is worth showing.
  std::vector<Leaf> origins;
  std::vector<DType> casts;    ///< What each of those has been cast to, if any has.
  std::vector<Key> readWhole;  ///< The source's entries of which most is read, and whose CRCs are therefore checked.
  bool isReordered = false;    ///< A ring's rows are put oldest first, though that was not asked for.
  bool isBlank = false;        ///< It has the source's structure, and none of its values.
};

struct OutputPlace {
  std::string path;
  bool allowsLoss = false;
  bool replacesFile = false;  ///< The user agreed to that.
};

struct PlannedOutput {
  Plan plan;  ///< With no equivalents.
  Fitted fitted;
};

/// Changes nothing, and reads no value unless it `checksCasts`. Blocks, and throws Error and Cancelled.
[[nodiscard]] PlannedOutput planOutput(const Dataset& source, const Output& output, const OutputPlace& place,
                                       bool checksCasts, const Job& job);

/// Makes the same output of the source as it is now, after it has changed. Empty if that cannot be done.
using RemakeOutput = FunctionRef<std::optional<Output>(const Dataset& changed)>;

/// Blocks. Throws Error, of the kind Lossy if data would be lost and that is not allowed, and Cancelled; the
/// destination is then as it was. A source that changes is tried a few times before it counts as a loss.
PlannedOutput writeOutput(const Dataset& source, Output output, RemakeOutput remake, const OutputPlace& place,
                          const Job& job);

/// Whether `part`, which is made of the source's entries at `keys`, has most of their bytes.
[[nodiscard]] bool takesMostOf(const Dataset& source, const std::vector<Key>& keys, const Node& part);

}  // namespace tdscope
