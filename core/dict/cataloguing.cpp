#include "core/dict/cataloguing.h"

#include "core/base/error.h"
#include "core/dict/dataset.h"
#include "core/dict/node_text.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

class Cataloguer {
 public:
  Cataloguer(const Node& top, CatalogOptions options) : m_options(options), m_batchSize(top.shape().value_or(Shape())) {
    m_catalog.entries.reserve(options.isTopOnly ? 1 : countEntries(top));
    m_catalog.details.emplace_back();
    add({}, top, 0, true);
  }

  [[nodiscard]] Catalog finish() { return std::move(m_catalog); }

 private:
  [[nodiscard]] std::span<const Entry> listedViews(const TensorDict& dict) const {
    return m_options.withStackedViews ? dict.stackedViews() : std::span<const Entry>();
  }

  [[nodiscard]] std::size_t countEntries(const Node& node) const {
    std::size_t count = 1;
    if (const auto* dict = node.as<TensorDict>()) {
      for (const Entry& view : listedViews(*dict)) count += countEntries(view.node);
      for (const Entry& entry : dict->entries()) count += countEntries(entry.node);
    }
    return count;
  }

  /// Returns its place.
  std::uint32_t add(const std::string& name, const Node& node, std::uint32_t parent, bool mayFollowRows) {
    const auto place = static_cast<std::uint32_t>(m_catalog.entries.size());
    CatalogEntry& entry = m_catalog.entries.emplace_back();  // it stays where it is, since there is room for all
    entry.name = name;
    entry.parent = parent;
    entry.kind = node.kind();
    entry.followsRows = mayFollowRows && startsWithRows(node, m_batchSize);
    entry.shape = node.shape().value_or(Shape());
    if (m_options.withAllocatedBytes) entry.allocatedBytes = 0;
    if (const Tensor* values = node.values()) describeLeaf(entry, *values);
    if (const auto* dict = node.as<TensorDict>()) {
      addChildren(place, *dict, mayFollowRows);
    } else if (entry.kind != NodeKind::Tensor || node.attributes()) {
      describeOther(entry, node);
    }
    entry.end = static_cast<std::uint32_t>(m_catalog.entries.size());
    return place;
  }

  void addChildren(std::uint32_t place, const TensorDict& dict, bool mayFollowRows) {
    if (m_options.isTopOnly) return addDetails(m_catalog.entries[place], {.traits = dict.traits()});
    for (const Entry& view : listedViews(dict))
      m_catalog.entries[add(view.name, view.node, place, mayFollowRows)].isStackedView = true;
    CatalogEntry& own = m_catalog.entries[place];
    const bool membersAreRows = dict.traits().stackDim == 0;
    Totals totals;
    for (const Entry& entry : dict.entries()) {
      const std::uint32_t child = add(entry.name, entry.node, place, mayFollowRows && !membersAreRows);
      totals.add(m_catalog.totalsOf(child));
      const std::optional<std::int64_t> allocated = m_catalog.entries[child].allocatedBytes;
      if (allocated && own.allocatedBytes) {
        own.allocatedBytes = saturatingAdd(*own.allocatedBytes, *allocated);
      } else {
        own.allocatedBytes.reset();
      }
    }
    addDetails(own, {.traits = dict.traits(), .totals = totals});
  }

  void describeLeaf(CatalogEntry& entry, const Tensor& values) const {
    Storage storage = values.storage();
    entry.dtype = values.dtype();
    entry.storage = storage.kind;
    entry.byteSize = values.byteSize();
    entry.file = std::move(storage.file);
    entry.remark = std::move(storage.note);
    if (!m_options.withAllocatedBytes) return;
    try {
      entry.allocatedBytes = allocatedByteSize(values);
    } catch (const Error&) {
      entry.allocatedBytes.reset();  // reading the leaf says what is wrong
    }
  }

  void describeOther(CatalogEntry& entry, const Node& node) {
    EntryDetails details;
    details.traits.attributes = node.attributes();
    if (const auto* jagged = node.as<Jagged>()) {
      details.componentRank = jagged->componentRank();
      if (m_options.withContent) details.content = shapesOf(*jagged);
    } else if (const auto* value = node.as<Value>()) {
      if (m_options.withContent) details.content = *value->json;
    } else if (const auto* opaque = node.as<Opaque>()) {
      details.text = opaque->description;
      details.holdsTensorData = opaque->holdsTensorData;
      if (m_options.withContent && opaque->state) details.content = *opaque->state;
    } else if (const auto* damaged = node.as<Damaged>()) {
      details.text = damaged->error;
    }
    if (!entry.dtype) entry.remark = oneLineText(node);
    addDetails(entry, std::move(details));
  }

  void addDetails(CatalogEntry& entry, EntryDetails details) {
    entry.details = static_cast<std::uint32_t>(m_catalog.details.size());
    m_catalog.details.push_back(std::move(details));
  }

  static Json shapesOf(const Jagged& jagged) {
    Json::Array shapes;
    for (std::int64_t i = 0; i < jagged.count(); ++i) shapes.emplace_back(jagged.shapeOf(i));
    return shapes;
  }

  CatalogOptions m_options;
  Shape m_batchSize;
  Catalog m_catalog;
};

}  // namespace

Catalog catalogOf(const Node& top, CatalogOptions options) { return Cataloguer(top, options).finish(); }

}  // namespace tdscope
