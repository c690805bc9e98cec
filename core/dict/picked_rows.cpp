#include "core/dict/picked_rows.h"

#include <algorithm>
#include <mutex>

#include "core/dict/stacked_views.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/reshape.h"

namespace tdscope {

struct RowPick::Runs {
  std::int64_t stride = 1;
  std::vector<std::int64_t> firsts;
  std::vector<std::int64_t> starts{0};  ///< Of each among the picked rows, and the end of the last.
};

namespace {

class PickedLease final : public Lease {
 public:
  PickedLease(std::shared_ptr<const RegionReader> shared, const RowPick::Runs& runs, std::int64_t itemSize,
              std::int64_t width)
      : m_shared(std::move(shared)), m_reader(m_shared->fork()), m_runs(runs), m_itemSize(itemSize), m_width(width) {}

  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    if (out.empty()) return;
    const Range elements{byteOffset / m_itemSize, ceilDiv(byteOffset + std::ssize(out), m_itemSize)};
    if (elements.size() * m_itemSize == std::ssize(out)) return copy(elements, out.data());
    std::vector<std::byte> whole(static_cast<std::size_t>(elements.size() * m_itemSize));
    copy(elements, whole.data());
    std::copy_n(whole.begin() + byteOffset % m_itemSize, out.size(), out.begin());
  }

  void verify() override { m_reader.verify(); }
  void doneWith(Range /*bytes*/) override { m_reader.doneWith(std::exchange(m_touched, {})); }

 private:
  void copy(Range elements, std::byte* out) {
    auto run = static_cast<std::size_t>(std::ranges::upper_bound(m_runs.starts, elements.begin / m_width) -
                                        m_runs.starts.begin() - 1);
    for (std::int64_t at = elements.begin; at < elements.end;) {
      const std::int64_t row = at / m_width;
      if (row == m_runs.starts[run + 1]) ++run;
      const std::int64_t end =
          std::min(elements.end, (m_runs.stride == 1 ? m_runs.starts[run + 1] : row + 1) * m_width);
      const std::int64_t position = m_runs.firsts[run] + (row - m_runs.starts[run]) * m_runs.stride;
      const Range from = Range{at, end}.shifted((position - row) * m_width);
      m_reader.copy(from, out + (at - elements.begin) * m_itemSize);
      m_touched =
          m_touched.empty() ? from : Range{std::min(m_touched.begin, from.begin), std::max(m_touched.end, from.end)};
      at = end;
    }
  }

  std::shared_ptr<const RegionReader> m_shared;
  RegionReader m_reader;
  const RowPick::Runs& m_runs;
  std::int64_t m_itemSize;
  std::int64_t m_width;  // elements in a row
  Range m_touched;
};

class PickedSource final : public Source {
 public:
  PickedSource(Tensor all, std::shared_ptr<const RowPick::Runs> runs, std::int64_t width)
      : Source(checkedByteSize({runs->starts.back(), width}, itemBytes(all.dtype()))),
        m_all(std::move(all)),
        m_runs(std::move(runs)),
        m_width(width) {}

  [[nodiscard]] Storage storage() const override {
    return {.kind = StorageKind::Streamed, .note = "its rows are picked when read"};
  }
  [[nodiscard]] bool prefersOrder() const override { return m_all.source()->prefersOrder(); }

  [[nodiscard]] std::unique_ptr<Lease> lease() const override {
    const std::lock_guard lock(m_mutex);
    auto shared = m_shared.lock();
    if (!shared) m_shared = shared = std::make_shared<const RegionReader>(m_all);
    return std::make_unique<PickedLease>(std::move(shared), *m_runs, itemBytes(m_all.dtype()), m_width);
  }

 private:
  Tensor m_all;
  std::shared_ptr<const RowPick::Runs> m_runs;
  std::int64_t m_width;
  mutable std::mutex m_mutex;
  mutable std::weak_ptr<const RegionReader> m_shared;  // the leases of one scan look for holes once
};

}  // namespace

RowPick::RowPick(Shape batchSize, std::int64_t stride)
    : m_batchSize(std::move(batchSize)), m_runs(std::make_shared<Runs>(Runs{.stride = stride})) {}

void RowPick::add(std::int64_t first, std::int64_t length) {
  if (length <= 0) return;
  auto& [stride, firsts, starts] = *m_runs;
  if (!firsts.empty() && firsts.back() + (starts.back() - starts[starts.size() - 2]) * stride == first) {
    starts.back() += length;
    return;
  }
  firsts.push_back(first);
  starts.push_back(starts.back() + length);
}

std::int64_t RowPick::count() const { return m_runs->starts.back(); }

Tensor RowPick::of(const Tensor& tensor) const {
  const Shape row = withLeading(tensor.shape(), m_batchSize.size(), {});
  const auto flat = m_runs->firsts.size() == 1 && m_runs->stride == 1
                        ? tryView(tensor, withLeading(row, 0, {elementCount(m_batchSize)}))
                        : std::nullopt;
  if (flat) return (*flat)[{Slice{m_runs->firsts[0], m_runs->firsts[0] + count()}}];
  return {std::make_shared<PickedSource>(tensor, m_runs, elementCount(row)), tensor.dtype(),
          withLeading(row, 0, {count()})};
}

TensorDict RowPick::of(const TensorDict& dict) const {
  DictTraits traits = dict.traits();
  const bool stacksRows = dict.isStack() && *traits.stackDim < m_batchSize.size();
  if (stacksRows && !stacksWhole(dict)) {
    const Node picked = byLists(dict);
    picked.throwIfDamaged();
    return *picked.as<TensorDict>();
  }
  traits.batchSize = withLeading(traits.batchSize, m_batchSize.size(), {count()});
  if (m_batchSize.size() > 1) traits.names.clear();
  if (stacksRows) traits.stackDim.reset();
  if (traits.stackDim) *traits.stackDim -= m_batchSize.size() - 1;
  TensorDict picked(std::move(traits));
  for (const auto& [name, node] : stacksRows ? dict.stackedViews() : dict.entries()) picked.adopt(name, of(node));
  return picked;
}

Node RowPick::of(const Node& node) const {
  if (!node.fitsBatch(m_batchSize))
    return Damaged{"its shape " + formatShape(*node.shape()) + " does not start with the batch size " +
                   formatShape(m_batchSize)};
  if (const auto* tensor = node.as<Tensor>()) return node.holding(of(*tensor));
  if (const auto* dict = node.as<TensorDict>()) return of(*dict);
  if (const auto* opaque = node.as<Opaque>()) return opaque->role == DataRole::PerRow ? opaque->withoutPickle() : node;
  const bool isPerRow = node.as<Value>() != nullptr && node.as<Value>()->role == DataRole::PerRow;
  return isPerRow || node.as<Jagged>() != nullptr ? node.holding(byLists(node)) : node;
}

/// For what is held row by row anyway.
Node RowPick::byLists(const Node& node) const {
  Index lists(m_batchSize.size(), IndexList());
  for (std::size_t run = 0; run < m_runs->firsts.size(); ++run) {
    for (std::int64_t i = 0; i < m_runs->starts[run + 1] - m_runs->starts[run]; ++i) {
      const Shape index = unravel(m_runs->firsts[run] + i * m_runs->stride, m_batchSize);
      for (std::size_t axis = 0; axis < lists.size(); ++axis) std::get<IndexList>(lists[axis]).push_back(index[axis]);
    }
  }
  TensorDict around(DictTraits{m_batchSize});
  around.adopt("rows", node);
  return *around[lists].child("rows");
}

}  // namespace tdscope
