#include "core/views/record_query.h"

#include "core/base/error.h"
#include "core/dict/node_index.h"
#include "core/dict/node_text.h"
#include "core/dict/walk.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/derived.h"
#include "core/views/pictures/encoded_pictures.h"
#include "core/views/plots/range_query.h"

namespace tdscope {
namespace {

/// The dict with no more than `room` entries that are not dicts, so that a row of 100,000 leaves costs no more than
/// what is shown. A stack keeps all its members, since their number is its batch size.
TensorDict firstEntries(const TensorDict& dict, std::int64_t& room) {
  if (dict.isStack()) return dict;
  TensorDict kept(dict.traits());
  for (const auto& [name, node] : dict.entries()) {
    if (room == 0) break;
    const auto* inner = node.as<TensorDict>();
    room -= inner == nullptr ? 1 : 0;
    kept.adopt(name, inner != nullptr ? firstEntries(*inner, room) : node);
  }
  return kept;
}

/// Over all rows where the dataset has that leaf; a member of a lazy stack may have one of its own.
std::optional<ValueRange> leafRange(const Dataset& dataset, const Selection& dict, const Key& key, const Tensor& own,
                                    const Job& job) {
  constexpr std::int64_t kRuns = 16;
  const Selection leaf{joinKeys(dict.key, key), "", RowChoice{rowChoiceOf(dataset, dict).filledOnly}};
  const Node* node = dataset.root.find(leaf.key);
  if (node == nullptr || node->values() == nullptr) return usualRange(sampleValues(own, kRuns));
  return querySampledRanges(dataset, leaf, job.part(0, 1), kRuns).usual;
}

void readField(const Tensor& values, std::optional<ValueRange> usual, RecordField& field, const Job& job) {
  constexpr std::int64_t kThumbnailSide = 256;
  constexpr std::int64_t kEnvelopeCells = 128;
  constexpr std::int64_t kLongestEnvelope = 1 << 20;
  const DType dtype = values.dtype();
  const std::int64_t count = values.elementCount();
  field.scale = usual.value_or(ValueRange()).joined({0, 0});
  if (values.rank() == 1 && holdsEncodedPictures(values)) {
    field.picture = drawPictures(
        decodePictures(values, {}, kThumbnailSide, job),
        {.layout = PixelLayout::ChannelsLast, .range = naturalPixelRange(dtype, usual), .mostSide = kThumbnailSide});
  } else if (looksLikePictures(values[{NewAxis{}}].shape(), dtype, values.rank())) {
    const PixelLayout layout = detectLayout(values[{NewAxis{}}], values.rank());
    field.picture = drawPictures(
        values[{NewAxis{}}], {.layout = layout, .range = naturalPixelRange(dtype, usual), .mostSide = kThumbnailSide});
  } else if (count <= kMostRecordNumbers) {
    const std::vector<std::byte> bytes = readAll(values);
    for (std::int64_t i = 0; i < count; ++i)
      field.numbers.push_back(loadScalar(dtype, bytes.data() + i * itemBytes(dtype)));
  } else if (count <= kLongestEnvelope) {
    field.envelope = computeExtremes(reshaped(values, {count, 1}), ceilDiv(count, kEnvelopeCells), 1, job).cells;
    // Zero would flatten values that vary little about a large mean.
    if (usual && usual->low < usual->high) field.scale = *usual;
  } else {
    field.text = "Too many values for a card; open it to see them.";
  }
}

}  // namespace

Record queryRecord(const Dataset& dataset, const RecordRequest& request, const Job& job) {
  const Selection& selection = request.selection;
  const auto* dict = dataset.root.at(selection.key).as<TensorDict>();
  if (dict == nullptr) throw Error(ErrorKind::Argument, "a record needs a dict", {}, formatKey(selection.key));
  std::int64_t room = kMostRecordFields + 1;
  Node row = applySelection(dataset, selection, firstEntries(*dict, room));
  if (!row.shape().value_or(Shape()).empty()) row = indexNode(row, {request.position});

  Record record;
  forEachNode(row, {}, [&](const Key& key, const Node& node) {
    if (node.as<TensorDict>() != nullptr) return;
    record.isCut = std::ssize(record.fields) == kMostRecordFields;
    if (record.isCut) return;
    job.checkpoint();
    RecordField& field = record.fields.emplace_back(RecordField{key, node.kind(), node.shape().value_or(Shape())});
    const Tensor* values = node.values();
    if (values == nullptr || values->elementCount() == 0 || values->storage().kind == StorageKind::None) {
      field.text = values != nullptr ? "no values" : textUpTo(node, kLongestRecordText);
      return;
    }
    try {
      readField(*values, leafRange(dataset, selection, key, *values, job), field, job);
    } catch (const Error& error) {
      field.kind = NodeKind::Damaged;
      field.text = oneLineText(Damaged{error.what()});
    }
  });
  return record;
}

}  // namespace tdscope
