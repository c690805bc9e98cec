#include "core/scan/leaf_inputs.h"

#include <algorithm>

#include "core/base/error.h"

namespace tdscope {

namespace {

std::string describeLayout(const Tensor& values) {
  ArchiveWriter writer;
  writer.write(values.dtype());
  writer.write(values.layout().byteOffset);
  for (const Axis& axis : values.layout().axes) {
    writer.write(axis.size);
    writer.write(axis.gather != nullptr);
    for (std::int64_t i = 0; i < (axis.gather ? axis.size : 2); ++i) writer.write(axis.offsetOf(i));
  }
  return writer.finish();
}

bool takesAll(const IndexItem& item) { return std::holds_alternative<Ellipsis>(item) || isWholeSlice(item); }

}  // namespace

LeafInput LeafInput::of(const Dataset& dataset, Selection selection) {
  selection.rows = RowChoice{!filledIndex(dataset, selection).empty(), ringOf(dataset, selection).oldestRow != 0};
  if (const Index index = parseIndex(selection.index); std::ranges::all_of(index, takesAll)) {
    if (!index.empty()) (void)tdscope::resolve(dataset, selection);  // it may still have too many items
    selection.index.clear();
  }
  return {std::move(selection)};
}

LeafInput LeafInput::inAnyOrder(const Dataset& dataset, const Selection& selection) {
  return of(dataset, inStoredOrder(dataset, selection).value_or(selection));
}

Tensor LeafInput::make(ScanContext& context) const {
  return partOf(resolveValues(context.dataset(), selection), selection.part);
}

ScanOrigin LeafInput::origin(ScanContext& context) const {
  const Dataset& dataset = context.dataset();
  const bool isLong = isLongScan(resolve(context));
  const Tensor& stored = *dataset.root.at(selection.key).values();
  return {stored.source(),
          describeLayout(stored) +
              serialised(formatIndex(filledIndex(dataset, selection)), ringOf(dataset, selection).oldestRow),
          isLong};
}

ListedLeaves::Made ListedLeaves::make(ScanContext& context) const {
  Made made;
  std::size_t place = 0;
  const auto forEach = withStackedViews ? forEachListedNode : forEachNode;
  forEach(resolve(context.dataset(), selection), {}, [&](const Key& key, const Node& node) {
    if (const Tensor* values = node.values()) {
      made.leaves.push_back({key, *values});
      made.places.push_back(place);
    }
    if (node.as<TensorDict>() == nullptr) ++place;
  });
  return made;
}

std::optional<LeafInput> ListedLeafInput::byKey(ScanContext& context) const {
  const auto& [key, values] = leaf(context);
  try {
    const Selection& top = list.selection;
    LeafInput input = LeafInput::of(context.dataset(), {joinKeys(top.key, key), top.index, top.rows});
    const Tensor& found = input.resolve(context);
    if (found.source() == values.source() && describeLayout(found) == describeLayout(values)) return input;
  } catch (const Error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace tdscope
