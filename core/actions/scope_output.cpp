#include "core/actions/scope_output.h"

#include <algorithm>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/episodes/layouts/inner_buffers.h"
#include "core/formats/torchrl/checkpoint_writer.h"
#include "core/write/source_losses.h"

namespace tdscope {
namespace {

bool isOfWholeRoot(const Selection& selection) { return selection.key.empty() && parseIndex(selection.index).empty(); }

bool takesEveryRow(const Selection& selection) {
  const Index index = parseIndex(selection.index);
  if (index.empty()) return true;
  const auto* slice = std::get_if<Slice>(&index.front());
  if (slice == nullptr) return std::holds_alternative<Ellipsis>(index.front());
  return slice->start.value_or(0) == 0 && !slice->stop && slice->step == 1;
}

/// A buffer whose counters go along must keep its rows where those say that they are. Any other is put in order.
Dataset withBuffersToWrite(const Dataset& source, const Scope& scope, const Writer& writer) {
  Dataset dataset = source;
  if (source.innerBuffers.empty() || !takesEveryRow(scope.selection)) return dataset;
  const RowChoice chosen = source.options.rowChoice;
  const bool staysInItsFormat = findWriter(source.path) == &writer;
  dataset.root = withRowsOfInnerBuffers(source, [&](const InnerBuffer& buffer) {
    const auto covers = [&](const Key& key) { return buffer.state && isWithin(*buffer.state, key); };
    if (&writer == &kSafetensorsWriter || std::ranges::none_of(keysIn(scope), covers))
      return RowChoice{chosen.filledOnly, true};
    return RowChoice{chosen.filledOnly && buffer.runs.empty() && !staysInItsFormat, false};
  });
  return dataset;
}

Output outputWith(const Dataset& source, const Scope& scope, const Writer& writer, Extract part) {
  const std::vector<Key> keys = keysIn(scope);
  const RowChoice choice = rowChoiceOf(source, scope.selection);
  RowModel used = source.rows;
  if (!choice.oldestFirst) used.order = RingOrder::Known;
  Output output{.writer = &writer,
                .caveats = {lossesBesideTree(source, keys), describeGuesses(used, choice)},
                .origins = leavesOf(part.dict),
                .readWhole = takesMostOf(source, keys, part.dict) ? keys : std::vector<Key>()};
  output.content = {std::move(part.dict), writer.recordsRows ? part.rows : RowModel()};
  return output;
}

void noteRenumbering(Output& output, const Dataset& source) {
  output.isReordered = true;
  output.caveats.losses.push_back({{},
                                   LossKind::Form,
                                   "the numbers of a ring's rows, which are written oldest first",
                                   "row " + formatCount(source.rows.oldestRow) + " becomes row 0"});
}

/// Gives a checkpoint those of its source's other parts that still hold for it.
void carryCompanions(Output& output, const Dataset& source, bool keepsSlots, bool keepsLeaves) {
  const RowModel& rows = source.rows;
  const bool keepsCursor = keepsSlots && rows.recordedLength && !rows.isEstimated && rows.order == RingOrder::Known;
  Losses& losses = output.caveats.losses;
  for (const Companion& companion : source.companions) {
    const std::string_view part = split(companion.path, '/').front();
    if (part == "prefetch.pkl" && !(keepsSlots && keepsLeaves)) continue;  // it holds batches
    std::erase_if(losses, [&](const Loss& loss) { return loss.key.empty() && fileName(loss.detail) == part; });
    if (part == "sampler" && !keepsSlots) {
      losses.push_back({{}, LossKind::Data, "the state of the sampler, which is of other rows", std::string(part)});
    } else if (part != "writer" || keepsCursor) {
      output.content.companions.push_back(companion);
    }
  }
}

/// It keeps its capacity, so that it loads into the same storage. Unfilled rows are blank, and take no disk.
Output checkpointOf(const Dataset& source, Scope scope, std::optional<std::int64_t> capacity) {
  if (!isOfWholeRoot(scope.selection) || !source.innerBuffers.empty()) {
    Output output = outputOf(source, scope, kHdf5Writer);  // for its rows: the filled ones, oldest first
    output.writer = &kCheckpointWriter;
    output.content.rows.timeAxis = source.rows.timeAxis;
    return output;
  }
  const RowChoice chosen = rowChoiceOf(source, scope.selection);
  const bool renumbers = source.rows.oldestRow != 0 && (chosen.oldestFirst || capacity);
  Extract part = extract(source, {{.rows = RowChoice{false, renumbers}}, scope.keys});
  if (source.showsPriorities) part.dict.erase({kPriorityKey[0]});
  const Shape batchSize = part.dict.batchSize();
  if (chosen.filledOnly && !capacity && !batchSize.empty())
    part.dict = withBlankRows(part.dict, filledRowsOf(part.rows, batchSize), batchSize[0]);
  scope.selection.rows = RowChoice{true, true};  // it records the length and the cursor, even if they are guessed
  Output output = outputWith(source, scope, kCheckpointWriter, std::move(part));
  if (renumbers && !chosen.oldestFirst) noteRenumbering(output, source);
  const OpenOptions& options = source.options;
  carryCompanions(output, source, !renumbers && !capacity && !options.filledRows && !options.oldestRow,
                  scope.keys.empty() && options.derived.empty());
  return output;
}

}  // namespace

Output outputOf(const Dataset& source, const Scope& scope, const Writer& writer) {
  const Dataset dataset = withBuffersToWrite(source, scope, writer);
  const RowModel& rows = dataset.rows;
  const RowChoice chosen = rowChoiceOf(dataset, scope.selection);
  Scope taken = scope;
  Extract part = extract(dataset, taken);
  // An order that was inferred is inferred again, unless the ids stay behind.
  const bool recordsOrder = writer.recordsRows && part.rows.oldestRow != 0 &&
                            (rows.order == RingOrder::Known || keysIn(scope) == std::vector<Key>{{}});
  const bool reorders = rows.oldestRow != 0 && !chosen.oldestFirst && !recordsOrder &&
                        followsRows(dataset, scope.selection.key) && takesEveryRow(scope.selection);
  if (reorders) {
    taken.selection.rows = RowChoice{chosen.filledOnly, true};
    part = extract(dataset, taken);
  }
  // A buffer that is cut to its filled rows is full. Left unsaid, its length and its order would be guessed.
  const bool isCutBuffer = rows.filledRows && !rows.isEstimated && !part.rows.filledRows &&
                           followsRows(dataset, scope.selection.key) &&
                           part.dict.batchSize() == countedBatchSize(rows, dataset.dict().batchSize(), chosen);
  if (isCutBuffer && *rows.filledRows > 0 && parseIndex(scope.selection.index).empty()) part.rows = rows;
  const bool recordsLength = writer.recordsRows && part.rows.filledRows;
  Output output = outputWith(dataset, taken, writer, std::move(part));
  if (reorders) noteRenumbering(output, dataset);
  if (!chosen.filledOnly && !recordsLength && !filledIndex(dataset, {scope.selection.key, "", RowChoice()}).empty()) {
    output.caveats.losses.push_back({{},
                                     LossKind::Form,
                                     "the filled length, so any unfilled rows in it will pass for data",
                                     formatCount(*rows.filledRows, "row", "rows")});
  }
  return output;
}

Output copyOf(const Dataset& source, const Scope& scope, const std::string& path,
              std::optional<std::int64_t> capacity) {
  const bool staysWhatItIs =
      source.writer != &kCheckpointWriter || (isOfWholeRoot(scope.selection) && !source.dict().batchSize().empty());
  const Writer& writer = treeWriterFor(path, capacity ? &kCheckpointWriter : (staysWhatItIs ? source.writer : nullptr));
  if (&writer != &kCheckpointWriter) {
    if (capacity) throw Error(ErrorKind::Argument, "only a checkpoint, which is a folder, has a capacity", path);
    return outputOf(source, scope, writer);
  }
  Output output = checkpointOf(source, scope, capacity);
  if (capacity) {
    setCapacity(output.content, *capacity);
    output.origins.clear();
  }
  return output;
}

}  // namespace tdscope
