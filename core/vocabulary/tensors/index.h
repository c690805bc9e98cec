#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/range.h"
#include "core/vocabulary/tensors/layout.h"

namespace tdscope {

struct Slice {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> stop;
  std::int64_t step = 1;

  [[nodiscard]] bool isValid() const { return step != 0; }
  [[nodiscard]] bool isWhole() const { return !start && !stop && step == 1; }
};
struct Ellipsis {};
struct NewAxis {};
using IndexList = std::vector<std::int64_t>;
using IndexItem = std::variant<std::int64_t, Slice, Ellipsis, NewAxis, IndexList>;
using Index = std::vector<IndexItem>;

/// Whether it is `:`.
[[nodiscard]] inline bool isWholeSlice(const IndexItem& item) {
  return std::holds_alternative<Slice>(item) && std::get<Slice>(item).isWhole();
}

/// `Typed` also takes "1-3" for 1, 2 and 3. Within an expression, that would look like a subtraction.
enum class IndexSyntax : std::uint8_t { Typed, NumPy };

/// NumPy syntax: `3`, `-1`, `10:20:2`, `...`, `None` and `[0,5,7]`, joined by commas. A list may
/// have runs among its positions, as `[98:100, 0:7]`. Throws Error.
[[nodiscard]] Index parseIndex(std::string_view text, IndexSyntax syntax = IndexSyntax::Typed);
/// Text that parseIndex reads.
[[nodiscard]] std::string formatIndex(const Index& index);
/// The same for Python, where a run in a list is a `range`.
[[nodiscard]] std::string pythonIndex(const Index& index);
/// The list as runs of rising positions, in its order.
[[nodiscard]] std::vector<Range> runsOf(const IndexList& list);

/// `index`, which is not empty, with another first item.
[[nodiscard]] inline Index withFirstItem(Index index, IndexItem first) {
  index.front() = std::move(first);
  return index;
}

/// How many of `rank` dimensions no item names. Throws Error.
[[nodiscard]] std::size_t spareDimensions(const Index& index, std::size_t rank);
/// Spells out `...`, or the omitted tail, as slices, so that exactly `rank` dimensions are indexed. Throws Error.
[[nodiscard]] Index completeIndex(const Index& index, std::size_t rank);
/// True where NumPy puts the dimension made by lists first: when a slice, `...` or None stands between them.
[[nodiscard]] bool gathersToFront(const Index& index);

/// Follows NumPy's rules, lists included. Throws Error for an index that does not fit.
[[nodiscard]] Layout applyIndex(const Layout& layout, const Index& index);
/// The same, into a layout that has no axes yet.
void applyIndex(const Layout& layout, const Index& index, Layout& result);
[[nodiscard]] Shape indexedShape(const Shape& shape, const Index& index);

/// The positions that one item picks along a dimension of `size`, as an axis of stride 1.
[[nodiscard]] Layout pickedPositions(const IndexItem& item, std::int64_t size);

}  // namespace tdscope
