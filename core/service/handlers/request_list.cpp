#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/actions/export.h"
#include "core/benchmarks/runner.h"
#include "core/inspect/find.h"
#include "core/inspect/save_rows.h"
#include "core/query/grid_query.h"
#include "core/query/histogram_query.h"
#include "core/query/leaves_query.h"
#include "core/query/picture_query.h"
#include "core/query/range_query.h"
#include "core/query/record_query.h"
#include "core/query/scatter_query.h"
#include "core/query/storage_query.h"
#include "core/query/summary_query.h"
#include "core/query/table_query.h"
#include "core/service/handlers/actions.h"
#include "core/service/handlers/bind.h"
#include "core/service/handlers/entries.h"
#include "core/service/handlers/episodes.h"
#include "core/service/handlers/opening.h"
#include "core/service/handlers/questions.h"

namespace tdscope {

std::span<const RequestKind> requestKinds() {
  // Every request, once, with its handler. Dispatch and serialising follow from this list.
  static const std::array kKinds{
      bindHandler<OpenRequest, openDatasets>(),
      bindHandler<ReopenRequest, reopenDataset>(),
      bindHandler<SampleRequest, openSample>(),
      bindHandler<PollRequest, pollDataset>(),

      bindHandler<CatalogRequest, listEntries>(),
      bindHandler<DescribeRequest, describeSelection>(),
      bindHandler<FindKeyRequest, findKey>(),
      bindHandler<TextRequest, textOfEntry>(),
      bindHandler<ValuesRequest, valuesOfLeaf>(),
      bindHandler<PythonRequest, pythonOfEntry>(),
      bindHandler<FolderRequest, folderOfEntry>(),
      bindHandler<RawPreviewRequest, previewRawLeaf>(),

      bindHandler<TableRequest, queryTable>(),
      bindHandler<GridRequest, queryGrid>(),
      bindHandler<RangeRequest, queryRange>(),
      bindHandler<HeatmapRequest, queryHeatmap>(),
      bindHandler<HistogramRequest, queryHistogram>(),
      bindHandler<PictureRequest, queryPicture>(),
      bindHandler<DetailRequest, queryDetail>(),
      bindHandler<PixelRequest, queryPixel>(),
      bindHandler<RecordRequest, queryRecord>(),
      bindHandler<ScatterRequest, queryScatter>(),
      bindHandler<PairRequest, queryPair>(),

      bindHandler<StatisticsRequest, queryStatistics>(),
      bindHandler<DistributionRequest, queryDistribution>(),
      bindHandler<ChannelsRequest, queryChannels>(),
      bindHandler<LeafListRequest, listLeaves>(),
      bindHandler<ScopeListRequest, listScope>(),
      bindHandler<LeafScanRequest, scanEachLeaf>(),
      bindHandler<StorageRequest, queryStorage>(),
      bindHandler<PagingRequest, changePaging>(),

      bindHandler<CheckRequest, findProblems>(),
      bindHandler<FindRequest, findRows>(),
      bindHandler<SaveFoundRequest, saveFoundRows>(),
      bindHandler<EpisodesRequest, listEpisodes>(),
      bindHandler<EpisodePageRequest, pageOfEpisodes>(),
      bindHandler<EpisodeIndexRequest, indexOfEpisode>(),
      bindHandler<SaveEpisodesRequest, saveEpisodes>(),
      bindHandler<DiffRequest, compareDatasets>(),
      bindHandler<SubtractRequest, openDifference>(),

      bindHandler<PlanRequest, planAction>(),
      bindHandler<OverflowRequest, checkOverflow>(),
      bindHandler<RunRequest, runAction>(),
      bindHandler<DevicesRequest, findDevices>(),
      bindHandler<ExportRequest, exportValues>(),
      bindHandler<ReportRequest, writeReportPage>(),

      bindHandler<BenchmarkListRequest, listBenchmarks>(),
      bindHandler<BenchmarkRequest, runBenchmarks>(),
  };
  return kKinds;
}

std::size_t kindNumberOf(const std::any& request) {
  const std::span<const RequestKind> kinds = requestKinds();
  const auto found = std::ranges::find(kinds, std::type_index(request.type()), &RequestKind::type);
  if (found == kinds.end()) throw std::logic_error(std::string("no handler is listed for ") + request.type().name());
  return static_cast<std::size_t>(found - kinds.begin());
}

}  // namespace tdscope
