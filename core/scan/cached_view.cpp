#include "core/scan/cached_view.h"

#include <fmt/format.h>

#include "core/tensor/complex_parts.h"

namespace tdscope {

CachedView CachedView::plain(const Tensor& values) {
  std::string identity;
  const auto append = [&](auto number) { identity.append(reinterpret_cast<const char*>(&number), sizeof number); };
  append(values.dtype());
  append(values.layout().byteOffset);
  for (const Axis& axis : values.layout().axes) {
    append(axis.size);
    append(axis.gather != nullptr);
    for (std::int64_t i = 0; i < (axis.gather ? axis.size : 2); ++i) append(axis.offsetOf(i));
  }
  return {values, values.source(), std::move(identity)};
}

CachedView CachedView::of(const Dataset& dataset, const Selection& selection) {
  const Tensor values = partOf(resolveValues(dataset, selection), selection.part);
  const Tensor& stored = *dataset.root.at(selection.key).values();
  if (values.source() == stored.source()) return plain(values);
  return {
      values, stored.source(),
      fmt::format("{} [{}] from {} [{}] part {}", plain(stored).identity, formatIndex(filledIndex(dataset, selection)),
                  ringOf(dataset, selection).oldestRow, selection.index, static_cast<int>(selection.part))};
}

CachedView CachedView::inAnyOrder(const Dataset& dataset, const Selection& selection) {
  return of(dataset, inStoredOrder(dataset, selection).value_or(selection));
}

}  // namespace tdscope
