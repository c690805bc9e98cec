#include "app/answers/results.h"
#include "app/python/native/bindings.h"
#include "core/base/text.h"
#include "core/benchmarks/report.h"
#include "core/service/measure.h"
#include "core/vocabulary/requests/entries.h"
#include "core/vocabulary/requests/top.h"

namespace tdscope::python {
namespace {

Json statisticsOf(const HeldSnapshot& dataset, const Key& key, const std::string& index) {
  return watched("Scanning", [&](const Job& job) {
    const Selection selection = inOrder(key, index);
    const Catalog catalog = dataset->ask(CatalogRequest{selection});
    return scanJson(catalog, key, scansByEntry(catalog, dataset->ask(LeafScanRequest{selection, true}, job)));
  });
}

Json problemsOf(const HeldSnapshot& dataset) {
  return watched("Checking", [&](const Job& job) { return problemsJson(dataset->ask(CheckRequest{}, job)); });
}

Json foundIn(const HeldSnapshot& dataset, const std::string& expression, std::int64_t limit) {
  if (limit < 0 || limit > kMostFoundRows)
    throw Error(ErrorKind::Argument, "the limit is 0 to " + formatCount(kMostFoundRows));
  return watched("Searching", [&](const Job& job) {
    const FoundRows found = dataset->ask(FindRequest{expression, limit}, job);
    return Json(Json::Object{{"count", found.count}, {"rows", found.rows()}});
  });
}

Json topOf(const HeldSnapshot& dataset, const std::string& expression, std::int64_t count, bool lowest) {
  return watched("Ranking", [&](const Job& job) {
    Json::Array ranked;
    for (const auto& [row, value] : dataset->ask(TopRequest{expression, count, lowest}, job))
      ranked.emplace_back(Json::Object{{"row", row}, {"value", toJson(value)}});
    return Json(std::move(ranked));
  });
}

Json episodesOf(const HeldSnapshot& dataset, bool joinsById, const std::vector<std::string>& columns,
                const std::string& filter, const std::string& sortBy, bool descending) {
  return watched("Reading", [&](const Job& job) {
    const FoundEpisodes found = dataset->ask(EpisodesRequest{{joinsById, columns, filter, sortBy, descending}}, job);
    Json::Array listed;
    for (std::int64_t first = 0; first < found.count; first += kEpisodesPerPage) {
      const std::vector<std::int64_t> places = placesIn({first, std::min(first + kEpisodesPerPage, found.count)});
      const EpisodePage page = dataset->ask(EpisodePageRequest{found.list, places}, Job(job.stopToken()));
      for (std::size_t i = 0; i < page.episodes.size(); ++i)
        listed.push_back(episodeJson(found, page.episodes[i], page.agentReturnsOf(i)));
    }
    return std::move(episodesSummaryJson(found).add("warnings", found.warnings).add("episodes", std::move(listed)));
  });
}

Json differencesOf(const HeldSnapshot& before, const HeldSnapshot& after, double absolute, double relative,
                   bool filledOnly) {
  if (!(absolute >= 0 && relative >= 0)) throw Error(ErrorKind::Argument, "a tolerance is a number from 0 up");
  return watched("Comparing", [&](const Job& job) {
    const DiffRequest request{after->handleBeside(*before), filledOnly, {absolute, relative}};
    return differencesJson(before->ask(request, job).list, describeNotCompared(*before, *after));
  });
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

void bindQuestions(SnapshotClass& snapshot) {
  snapshot.def("stats", statisticsOf)
      .def("check", problemsOf)
      .def("find", foundIn)
      .def("top", topOf)
      .def("episodes", episodesOf)
      .def("diff", differencesOf)
      .def("benchmark", benchmarkOf);
}

}  // namespace tdscope::python
