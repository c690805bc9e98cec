#include "core/service/handlers/opening.h"

#include "core/actions/sample.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/formats/locate.h"
#include "core/formats/open.h"
#include "core/inspect/live.h"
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
                     .protectedPath = dataset->protectedPath(),
                     .lacksMetadata = dataset->lacksMetadata,
                     .isTemporary = dataset->isTemporary};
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
    }
  }
  return answer;
}

Opened reopenDataset(const Dataset& dataset, const ReopenRequest& request, const Job& job) {
  const DatasetPtr fresh = openDataset(dataset.path, job, request.options);
  if (!request.namesAddedEntry) return handOver(fresh);
  Key added;
  for (const Leaf& leaf : leavesOf(fresh->root)) {
    if (dataset.root.find(leaf.key) == nullptr) added = leaf.key;
  }
  return handOver(fresh, added);
}

Opened openSample(const SampleRequest& request, const Job& job) {
  if (!request.keepsExisting || !isDataset(request.destination)) writeSample(request.destination, job);
  return handOver(openDataset(request.destination));
}

PollAnswer pollDataset(const Dataset& dataset, const PollRequest& request, const Job& job) {
  const LivePoll found = pollLive(dataset, request.watched, request.state, job);
  if (!found.changed) return {std::nullopt, found.state};
  return {handOver(found.changed), found.state};
}

}  // namespace tdscope
