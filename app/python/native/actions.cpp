#include "app/answers/results.h"
#include "app/python/native/bindings.h"
#include "app/python/native/scans.h"
#include "core/base/file.h"
#include "core/remote/download.h"
#include "core/vocabulary/requests/exports.h"

namespace tdscope::python {
namespace {

/// What an action says of itself and, unless it was only planned, the dataset that it has made.
using Acted = std::pair<Json, std::optional<HeldSnapshot>>;

Acted outcomeOn(const ServicePtr& service, const ActionReport& outcome) {
  const Snapshot result(service, outcome.result);
  return {outcomeJson(result, outcome), HeldSnapshot(result)};
}

Acted planOrRun(const Snapshot& dataset, const AnyAction& action, bool isDryRun, const Job& job) {
  if (isDryRun) return {planJson(dataset.ask(PlanRequest{action, true}, job)), std::nullopt};
  return outcomeOn(dataset.service(), dataset.ask(RunRequest{action}, job));
}

std::string placeOn(const Snapshot& dataset, const std::string& destination) {
  return destinationOn(*dataset.service(), dataset.isRemote() ? destination : withHomeExpanded(destination));
}

Acted createLike(const HeldSnapshot& dataset, const std::string& destination, const std::vector<Key>& keys,
                 const std::optional<std::vector<std::int64_t>>& batchSize, std::optional<std::int64_t> fromRow,
                 const std::vector<std::pair<Key, std::string>>& dtypes, std::optional<bool> floatsOnly, bool reserve,
                 bool asBuffer, bool allowsLoss, bool isDryRun) {
  LikeRequest request{{{.rows = kWholeCapacity}, keys},
                      placeOn(*dataset, destination),
                      fromRow,
                      {},
                      {},
                      reserve,
                      asBuffer,
                      floatsOnly,
                      allowsLoss};
  if (batchSize) request.batchSize = shapeOf(*batchSize);
  for (const auto& [key, dtype] : dtypes) request.dtypes.push_back({key, parseDType(dtype)});
  return watched("Creating", [&](const Job& job) { return planOrRun(*dataset, request, isDryRun, job); });
}

Acted moveTo(const HeldSnapshot& dataset, const std::string& device, const std::vector<Key>& keys,
             const std::optional<std::string>& dtype, std::optional<bool> floatsOnly, bool keep, bool allowsLoss,
             bool isDryRun) {
  MoveRequest request{{{}, keys}, deviceOn(*dataset->service(), device), {}, floatsOnly, keep, allowsLoss};
  if (dtype) request.dtype = parseDType(*dtype);
  return watched("Moving", [&](const Job& job) { return planOrRun(*dataset, request, isDryRun, job); });
}

Acted saveCopy(const HeldSnapshot& dataset, const std::string& destination, const std::vector<Key>& keys, bool plain,
               std::optional<std::int64_t> capacity, bool allowsLoss, bool downloads, bool isDryRun) {
  return watched("Copying", [&, local = connections()->local()](const Job& job) -> Acted {
    if (!downloads || !dataset->isRemote())
      return planOrRun(*dataset, CopyRequest{{{}, keys}, placeOn(*dataset, destination), plain, allowsLoss, capacity},
                       isDryRun, job);
    const CopyRequest request{{{}, keys}, withHomeExpanded(destination), plain, allowsLoss, capacity};
    if (isDryRun) return {planJson(planDownload(*dataset, request, job)), std::nullopt};
    return outcomeOn(local, runDownload(*dataset, request, *local, job));
  });
}

/// The warnings, and the Python that loads them.
std::pair<std::vector<std::string>, std::string> saveEpisodesOf(const HeldSnapshot& dataset,
                                                                const std::string& destination,
                                                                std::vector<std::int64_t> places, bool joinsById,
                                                                bool keepsLayout, bool withDropped,
                                                                std::optional<std::int64_t> capacity,
                                                                std::optional<std::int64_t> dreamer, bool allowsLoss) {
  const EpisodeSaving how{keepsLayout, withDropped, allowsLoss, capacity, dreamer};
  return watched("Saving", [&](const Job& job) {
    const FoundEpisodes found = dataset->ask(EpisodesRequest{{.joinsById = joinsById}}, job.part(1, 2));
    for (std::int64_t& place : places) place += place < 0 && place >= -found.count ? found.count : 0;
    const std::string path = placeOn(*dataset, destination);
    const SavedEpisodes saved = dataset->ask(SaveEpisodesRequest{found.list, places, path, how}, job.part(1, 2));
    std::vector<std::string> warnings = saved.caveats.sentences();
    if (saved.dropped > 0) warnings.push_back(saved.describe());
    return std::pair(std::move(warnings), saved.python(path));
  });
}

Handle allEpisodesOf(const Snapshot& dataset, const Job& job) { return dataset.ask(EpisodesRequest{}, job).list; }

void exportMarksOf(const HeldSnapshot& dataset, const std::string& file, bool replaces) {
  runWatched("Exporting", [&](const Job& job) {
    writeMarks(*dataset, allEpisodesOf(*dataset, job), withHomeExpanded(file), replaces, job);
  });
}

std::pair<std::int64_t, std::string> importMarksOf(const HeldSnapshot& dataset, const std::string& file) {
  const ImportedMarks imported = watched("Importing", [&](const Job& job) {
    return readMarksInto(*dataset, allEpisodesOf(*dataset, job), withHomeExpanded(file), job);
  });
  return {imported.count, imported.unmatched.empty() ? "" : imported.describe()};
}

/// Has the service write one file, which ends up on this machine.
template <typename MakeRequest>
auto writeFileHere(const char* label, const Snapshot& dataset, const Destination& destination,
                   const MakeRequest& requestFor, ChosenScan* scan = nullptr) {
  return watched(label, [&](const Job& whole) {
    return writeOnThisMachine(
        dataset, destination, scan != nullptr ? scan->applyTo(whole) : whole,
        [&](const std::string& path, const Job& job) { return dataset.ask(requestFor(path), job); });
  });
}

}  // namespace

void bindActions(SnapshotClass& snapshot) {
  const auto given = nb::arg();
  const auto maybe = nb::arg().none();
  snapshot.def("like", createLike, given, given, maybe, maybe, given, maybe, given, given, given, given)
      .def("to", moveTo, given, given, maybe, maybe, given, given, given)
      .def("save", saveCopy, given, given, given, maybe, given, given, given)
      .def("save_episodes", saveEpisodesOf, given, given, given, given, given, maybe, maybe, given)
      .def("export_marks", exportMarksOf)
      .def("import_marks", importMarksOf)
      .def("export",
           [](const HeldSnapshot& dataset, const Key& key, const std::string& index, const std::string& file,
              bool replaces, bool allowsLoss) {
             return writeFileHere("Exporting", *dataset, datasetDestination(withHomeExpanded(file), replaces),
                                  [&](const std::string& path) {
                                    return ExportRequest{{key, index}, path, replaces, allowsLoss};
                                  })
                 .caveats.sentences();
           })
      .def("report", [](const HeldSnapshot& dataset, const std::string& file, bool replaces, nb::handle scan) {
        ChosenScan chosen(scan);
        const auto request = [&](const std::string& path) { return ReportRequest{path, replaces}; };
        return problemsJson(writeFileHere("Reporting", *dataset,
                                          {withHomeExpanded(file), OutputKind::File, {}, replaces}, request, &chosen)
                                .problems);
      });
}

}  // namespace tdscope::python
