#include "core/views/subject.h"

#include "core/tensor/sources/derived.h"
#include "core/tokens/token_keys.h"
#include "core/views/axis_labels.h"
#include "core/views/pictures/encoded_pictures.h"

namespace tdscope {
namespace {

std::int64_t columnsOf(const Shape& shape) { return elementCount(withLeading(shape, 1, {})); }

/// Of the unindexed node, with its unfilled rows left out if they are to be.
Shape wholeShapeOf(const Dataset& dataset, const Selection& selection) {
  const Node& node = dataset.root.at(selection.key);
  Shape shape = node.shape().value_or(Shape());
  if (const auto* value = node.as<Value>(); value != nullptr && value->role == DataRole::PerRow) {
    if (const auto* rows = value->json->as<Json::Array>()) shape = {std::ssize(*rows)};
  }
  return shape.empty() ? shape : indexedShape(shape, filledIndex(dataset, selection));
}

RowAxis rowAxisOf(const Dataset& dataset, const Subject& subject, std::int64_t count) {
  const Selection& selection = subject.selection;
  if (subject.wholeShape.empty() || !followsRows(dataset, selection.key)) return {.count = count};
  const Index index = parseIndex(selection.index);
  const auto* jagged = dataset.root.at(selection.key).as<Jagged>();
  const IndexItem first =
      completeIndex(index, subject.wholeShape.size() + (jagged != nullptr ? jagged->componentRank() : 0)).front();
  const auto* slice = std::get_if<Slice>(&first);
  if (const auto* list = std::get_if<IndexList>(&first);
      list != nullptr && jagged == nullptr && std::ssize(*list) == count) {
    IndexList rows = *list;
    for (std::int64_t& row : rows) row += row < 0 ? subject.wholeShape.front() : 0;
    return {.count = count, .picked = runsOf(rows)};
  }
  if (slice == nullptr || slice->step < 0 || gathersToFront(index)) return {.count = count};
  const Layout picked = pickedPositions(first, subject.wholeShape.front());
  return {true, picked.byteOffset, picked.axes[0].byteStride, count, ringOf(dataset, selection)};
}

std::optional<std::int64_t> environmentOf(const Dataset& dataset, const Subject& subject) {
  const Shape& batchSize = dataset.dict().batchSize();
  if (batchSize.size() != 2 || subject.wholeShape.size() < 2 || subject.wholeShape[1] != batchSize[1] ||
      !subject.rows.linked)
    return std::nullopt;
  const IndexItem second = completeIndex(parseIndex(subject.selection.index), subject.wholeShape.size())[1];
  if (!std::holds_alternative<std::int64_t>(second)) return std::nullopt;
  return pickedPositions(second, batchSize[1]).byteOffset;
}

void describeValues(const Dataset& dataset, const Tensor& values, Subject& subject) {
  const Key& key = subject.selection.key;
  subject.shape = values.shape();
  subject.dtype = values.dtype();
  subject.readable = values.elementCount() > 0 && values.storage().kind != StorageKind::None;
  const std::size_t batchRank = dataset.root.at({key.begin(), key.end() - 1}).shape()->size();
  const std::size_t leafRank = dataset.root.at(key).values()->rank();
  subject.featureRank = std::min(values.rank(), leafRank - std::min(batchRank, leafRank));
}

void describeList(const Dataset& dataset, const Value& value, Subject& subject) {
  const auto* items = value.json->as<Json::Array>();
  if (items == nullptr) return;
  const std::int64_t count = std::ssize(*items);
  subject.tableRows = value.role == DataRole::PerRow ? rowAxisOf(dataset, subject, count) : RowAxis{.count = count};
  for (const Json& item : *items) {
    const auto* cells = item.as<Json::Array>();
    subject.tableColumns = std::max<std::int64_t>(subject.tableColumns, cells != nullptr ? std::ssize(*cells) : 1);
  }
}

}  // namespace

Subject describe(const Dataset& dataset, const Selection& selection) {
  const Node node = resolve(dataset, selection);
  Subject subject{selection, node.kind(), node.shape().value_or(Shape()), wholeShapeOf(dataset, selection)};
  // Putting rows in order of age does not change where they are stored.
  const bool isTurned = ringOf(dataset, selection).oldestRow != 0;
  subject.totals = totalsOf(isTurned ? resolve(dataset, inStoredOrder(dataset, selection).value_or(selection)) : node);
  if (const auto* dict = dataset.root.at(selection.key).as<TensorDict>()) subject.traits = dict->traits();
  subject.traits.attributes = node.attributes();
  if (const Tensor* values = node.values()) describeValues(dataset, *values, subject);
  const std::int64_t length = subject.shape.empty() ? 1 : subject.shape.front();
  if (const auto* jagged = node.as<Jagged>()) {
    subject.rows.count = length;
    subject.tableRows = rowAxisOf(dataset, subject, jagged->count());
    for (std::int64_t i = 0; subject.readable && i < jagged->count(); ++i)
      subject.tableColumns = std::max(subject.tableColumns, elementCount(jagged->shapeOf(i)));
  } else if (const auto* value = node.as<Value>()) {
    describeList(dataset, *value, subject);
  } else if (node.shape()) {
    subject.tableRows = subject.rows = rowAxisOf(dataset, subject, length);
    subject.tableColumns = subject.readable ? subject.columnCount() : 0;
  }
  return subject;
}

Subject describeWithPictures(const Dataset& dataset, const Selection& selection) {
  Subject subject = describe(dataset, selection);
  subject.holdsEncodedPictures =
      subject.readable && subject.dtype == DType::UInt8 && holdsEncodedPictures(resolve(dataset, selection));
  subject.tokens = tokenKeysFor(dataset, selection.key);
  subject.labels = labelAxes(dataset, subject);
  subject.rows.environment = environmentOf(dataset, subject);
  return subject;
}

Tensor asMatrix(const Tensor& values) {
  return reshaped(values, {values.rank() == 0 ? 1 : values.size(0), columnsOf(values.shape())});
}

}  // namespace tdscope
