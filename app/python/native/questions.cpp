#include "app/answers/read_tokens.h"
#include "app/answers/results.h"
#include "app/python/native/bindings.h"
#include "app/python/native/scans.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/benchmarks/report.h"
#include "core/operations/checkpoints.h"
#include "core/operations/measure.h"
#include "core/vocabulary/requests/entries.h"
#include "core/vocabulary/requests/top.h"

namespace tdscope::python {
namespace {

Json statisticsOf(const HeldSnapshot& dataset, const Key& key, const std::string& index,
                  std::optional<std::int64_t> axis, const std::vector<double>& quantiles, const std::string& mask,
                  nb::handle scan) {
  return scanned("Scanning", scan, [&](const Job& job) {
    const Selection selection{key, index};
    const Catalog catalog = dataset->ask(CatalogRequest{selection});
    if (const ProfileOptions options{axis, quantiles, mask}; !options.isPlain())
      return profilesJson(catalog, key, dataset->ask(ProfileRequest{selection, options}, job), options);
    return scanJson(catalog, key, scansByEntry(catalog, dataset->ask(LeafScanRequest{selection, true}, job)));
  });
}

Json problemsOf(const HeldSnapshot& dataset, nb::handle scan) {
  return scanned("Checking", scan, [&](const Job& job) { return problemsJson(dataset->ask(CheckRequest{}, job)); });
}

Json foundIn(const HeldSnapshot& dataset, const std::string& expression, std::int64_t limit,
             const std::vector<std::string>& shown, nb::handle scan) {
  if (limit < 0 || limit > kMostFoundRows)
    throw Error(ErrorKind::Argument, "the limit is 0 to " + formatCount(kMostFoundRows));
  return scanned("Searching", scan, [&](const Job& job) {
    const FoundRows found = dataset->ask(FindRequest{expression, limit, shown}, job);
    Json::Array cells;
    for (const ShownCells& row : found.cells) cells.push_back(shownJson(shown, row));
    return Json(Json::Object{{"count", found.count}, {"rows", found.rows()}, {"shown", std::move(cells)}});
  });
}

Json topOf(const HeldSnapshot& dataset, const std::string& expression, std::int64_t count, bool lowest,
           const std::vector<std::string>& shown, nb::handle scan) {
  return scanned("Ranking", scan, [&](const Job& job) {
    Json::Array ranked;
    for (const RankedRow& row : dataset->ask(TopRequest{expression, count, lowest, shown}, job).rows)
      ranked.push_back(rankedRowJson(row, shown));
    return Json(std::move(ranked));
  });
}

Json tokensOf(const HeldSnapshot& dataset, const Key& key, const std::string& typedKey, const std::string& index,
              const std::string& tokenizer, const std::vector<std::string>& shown) {
  return watched("Reading", [&, machines = connections()](const Job& job) {
    const Route route = dataset->isRemote() ? dataset->service()->remote()->route : Route::fromEnvironment();
    const auto place =
        tokenizer.empty() ? std::nullopt : std::optional(machines->locate(withHomeExpanded(tokenizer), route, job));
    return readTokens(*dataset, {{key, index}, shown, std::nullopt, typedKey}, place, job).asJson(shown);
  });
}

Json seriesOf(const std::vector<const HeldSnapshot*>& held) {
  std::vector<Snapshot> checkpoints;
  for (const HeldSnapshot* each : held) checkpoints.push_back(**each);
  return watched("Reading", [&](const Job& job) {
    const Series series = askForSeries(checkpoints, job);
    std::vector<std::string> leftOut;
    for (const std::size_t place : series.unrelated) leftOut.push_back(describeUnrelated(checkpoints.at(place)));
    return std::move(seriesJson(series, checkpoints).add("left_out", leftOut));
  });
}

Json episodesOf(const HeldSnapshot& dataset, bool joinsById, const std::vector<std::string>& columns,
                const std::string& filter, const std::string& sortBy, bool descending, nb::handle scan) {
  return scanned("Reading", scan, [&](const Job& job) {
    const FoundEpisodes found = dataset->ask(EpisodesRequest{{joinsById, columns, filter, sortBy, descending}}, job);
    Json::Array listed;
    for (std::int64_t first = 0; first < found.count; first += kEpisodesPerPage) {
      const std::vector<std::int64_t> places = placesIn({first, std::min(first + kEpisodesPerPage, found.count)});
      const EpisodePage page = dataset->ask(EpisodePageRequest{found.list, places}, Job(job.stopToken()));
      for (std::size_t i = 0; i < page.episodes.size(); ++i)
        listed.push_back(episodeJson(found, page.episodes[i], page.agentReturnsOf(i)));
    }
    std::vector<std::string> warnings = describeGuesses(found.rows);
    for (const auto* more : {&found.guesses, &found.warnings})
      warnings.insert(warnings.end(), more->begin(), more->end());
    return std::move(episodesSummaryJson(found).add("warnings", warnings).add("episodes", std::move(listed)));
  });
}

Json differencesOf(const HeldSnapshot& before, const HeldSnapshot& after, double absolute, double relative,
                   nb::handle scan) {
  if (!(absolute >= 0 && relative >= 0)) throw Error(ErrorKind::Argument, "a tolerance is a number from 0 up");
  return scanned("Comparing", scan, [&](const Job& job) {
    const DiffRequest request{after->handleBeside(*before), {absolute, relative}};
    return differencesJson(before->ask(request, job).list, describeNotCompared(*before, *after));
  });
}

Json preparedOf(const HeldSnapshot& dataset, nb::handle scan) {
  return scanned("Preparing", scan, [&](const Job& job) { return preparedJson(dataset->ask(PrepareRequest{}, job)); });
}

Json benchmarkOf(const HeldSnapshot& dataset, const std::string& filter, const std::string& python) {
  if (dataset->path.empty())
    throw Error(ErrorKind::Argument, "only a whole dataset on disk can be measured", dataset->name);
  return watched("Measuring", [&](const Job& job) {
    const BenchmarkRun run = measureOn(*dataset->service(), {{"", filter, dataset->path, python}}, job);
    return reportJson(run, Comparison::of(run, {}));
  });
}

}  // namespace

void bindQuestions(nb::module_& module, SnapshotClass& snapshot) {
  module.def("series", seriesOf);
  snapshot.def("stats", statisticsOf)
      .def("check", problemsOf)
      .def("find", foundIn)
      .def("top", topOf)
      .def("tokens", tokensOf)
      .def("episodes", episodesOf)
      .def("diff", differencesOf)
      .def("prepare", preparedOf)
      .def("kept_since", [](const HeldSnapshot& dataset) { return dataset->keptSince(); })
      .def("benchmark", benchmarkOf);
}

}  // namespace tdscope::python
