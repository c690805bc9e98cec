#include "core/service/handlers/opening.h"

#include <chrono>

#include "core/actions/sample.h"
#include "core/actions/scope.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/episodes/layouts/as_steps.h"
#include "core/episodes/live/live.h"
#include "core/formats/memmap/raw_folder.h"
#include "core/open/locate.h"
#include "core/open/open.h"
#include "core/service/handlers/entries.h"

namespace tdscope {

Opened handOver(DatasetPtr dataset, Key key) {
  DatasetFacts facts{.name = dataset->name,
                     .path = dataset->path,
                     .format = dataset->format,
                     .batchSize = dataset->dict().batchSize(),
                     .rows = dataset->rows,
                     .notes = dataset->notes,
                     .unreadContent = describeUnreadContent(*dataset),
                     .options = dataset->options,
                     .effectiveOptions = effectiveOptions(*dataset, dataset->options.rowChoice),
                     .protectedPath = dataset->protectedPath(),
                     .lacksMetadata = dataset->lacksMetadata,
                     .mayHaveComponents = dataset->mayHaveComponents,
                     .isTemporary = dataset->isTemporary,
                     .isShared = dataset->shared != nullptr,
                     .stepLayout = stepLayoutName(*dataset),
                     .layoutGuess = dataset->layout.guess};
  return {Handle(std::move(dataset)), std::move(facts), std::move(key)};
}

OpenAnswer openDatasets(const OpenRequest& request, const Job& job) {
  const Located located = locateDatasets(request.path, job);
  if (request.onlyOne && located.paths.size() > 1)
    throw Error(ErrorKind::Argument, "holds several datasets; name one of " + join(located.paths, ", "), request.path);
  OpenAnswer answer{.isIncomplete = located.incomplete};
  for (const std::string& path : located.paths) {
    try {
      const DatasetPtr dataset = openDataset(path, job, request.options);
      const Key key = request.key ? findKey(*dataset, {*request.key}) : keyOfFile(*dataset, located.leafFile);
      answer.opened.push_back(handOver(dataset, key));
    } catch (const Error& error) {
      if (request.onlyOne) throw;
      answer.problems.emplace_back(error.what());
      if (error.kind() == ErrorKind::Format && isUnknownFile(path)) answer.rawKey = rawKeyOf(path);
    }
  }
  return answer;
}

Opened reopenDataset(const Dataset& dataset, const ReopenRequest& request, const Job& job) {
  const DatasetPtr fresh =
      dataset.shared ? readShared(dataset.shared, request.options) : openDataset(dataset.path, job, request.options);
  if (!request.namesAddedEntry) return handOver(fresh);
  Key added;
  for (const Leaf& leaf : leavesOf(fresh->root)) {
    if (dataset.root.find(leaf.key) == nullptr) added = leaf.key;
  }
  return handOver(fresh, added);
}

Opened chooseRows(const Dataset& dataset, const ChooseRowsRequest& request, const Job& job) {
  OpenOptions options = dataset.options;
  options.rowChoice = request.choice;
  // These were worked out from the rows that were chosen when it was read.
  const bool readsAgain = !dataset.innerBuffers.empty() || !options.derived.empty();
  if (readsAgain) return reopenDataset(dataset, {options}, job);
  auto chosen = std::make_shared<Dataset>(dataset);
  chosen->options = std::move(options);
  return handOver(std::move(chosen));
}

Opened openView(const Dataset& dataset, const ViewRequest& request) {
  Selection selection = request.selection;
  // Whole rows stay where they are stored, and so stay mapped. The row model goes along, and says what they mean.
  const bool hasWholeRows =
      parseIndex(selection.index).empty() && dataset.root.at(selection.key).shape() == dataset.dict().batchSize();
  const RowChoice choice = rowChoiceOf(dataset, selection);
  if (hasWholeRows) selection.rows = kWholeCapacity;
  auto [dict, rows] = extract(dataset, {selection});
  const std::string key = selection.key.empty() ? "" : "/" + formatKey(selection.key);
  return handOver(std::make_shared<const Dataset>(Dataset{
      .name = dataset.name + key + (selection.index.empty() ? "" : "[" + selection.index + "]"),
      .format = dataset.format,
      .root = std::move(dict),
      .rows = rows,
      .unshown = dataset.unshown,
      .options = {.stepKeys = selection.key.empty() ? dataset.options.stepKeys : StepKeys(), .rowChoice = choice},
      .originPath = dataset.protectedPath()}));
}

Opened openSample(const SampleRequest& request, const Job& job) {
  if (!request.keepsExisting || !isDataset(request.destination)) writeSample(request.destination, job);
  return handOver(openDataset(request.destination));
}

PollAnswer pollDataset(const Dataset& dataset, const PollRequest& request, const Job& job) {
  const auto start = std::chrono::steady_clock::now();
  const LivePoll found = pollLive(dataset, request.watched, request.state, job);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  return {found.changed ? std::optional(handOver(found.changed)) : std::nullopt, found.state, found.growth,
          taken.count()};
}

}  // namespace tdscope
