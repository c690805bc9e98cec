#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/actions/export.h"
#include "core/benchmarks/runner.h"
#include "core/inspect/find.h"
#include "core/inspect/prepare.h"
#include "core/inspect/row_values.h"
#include "core/inspect/save_rows.h"
#include "core/inspect/top.h"
#include "core/lending/whereabouts.h"
#include "core/query/grid_query.h"
#include "core/query/histogram_query.h"
#include "core/query/leaves_query.h"
#include "core/query/picture_query.h"
#include "core/query/profile_query.h"
#include "core/query/range_query.h"
#include "core/query/record_query.h"
#include "core/query/scatter_query.h"
#include "core/query/storage_query.h"
#include "core/query/summary_query.h"
#include "core/query/table_query.h"
#include "core/query/tokens_query.h"
#include "core/service/handlers/actions.h"
#include "core/service/handlers/bind.h"
#include "core/service/handlers/entries.h"
#include "core/service/handlers/episodes.h"
#include "core/service/handlers/files.h"
#include "core/service/handlers/lending.h"
#include "core/service/handlers/opening.h"
#include "core/service/handlers/questions.h"
#include "core/service/handlers/sampling.h"
#include "core/service/scans/scan_cache.h"

namespace tdscope {

std::span<const RequestKind> requestKinds() {
  // Every request, once, with its handler. Dispatch and serialising follow from this list.
  static const std::array kKinds{
      bindHandler<OpenRequest, openDatasets>(),
      bindHandler<ReopenRequest, reopenDataset>(),
      bindHandler<ChooseRowsRequest, chooseRows>(),
      bindHandler<ViewRequest, openView>(),
      bindHandler<SampleRequest, openSample>(),
      bindHandler<PollRequest, pollDataset>(),

      bindLook<WhereaboutsRequest, findWhereabouts>(),
      bindHandler<LendRequest, lendTree>(),
      bindHandler<OpenLoanRequest, openLoan>(),

      bindLook<CatalogRequest, listEntries>(),
      bindLook<DescribeRequest, describeSelection>(),
      bindLook<FindKeyRequest, findKey>(),
      bindLook<TextRequest, textOfEntry>(),
      bindLook<ValuesRequest, valuesOfLeaf>(),
      bindLook<PythonRequest, pythonOfEntry>(),
      bindLook<FolderRequest, folderOfEntry>(),
      bindLook<RawPreviewRequest, previewRawLeaf>(),

      bindLook<TableRequest, queryTable>(),
      bindLook<SheetRequest, querySheet>(),
      bindLook<GridRequest, queryGrid>().scans(),
      bindLook<RangeRequest, queryRange>().scans(),
      bindLook<HeatmapRequest, queryHeatmap>().scans(),
      bindLook<HistogramRequest, queryHistogram>().scans(),
      bindLook<PictureRequest, queryPicture>(),
      bindLook<DetailRequest, queryDetail>(),
      bindLook<PixelRequest, queryPixel>(),
      bindLook<RecordRequest, queryRecord>(),
      bindLook<AheadRequest<PictureRequest>, picturesAhead>(),
      bindLook<AheadRequest<RecordRequest>, recordsAhead>(),
      bindLook<ScatterRequest, queryScatter>().scans(),
      bindLook<PairRequest, queryPair>(),
      bindLook<TokensRequest, queryTokens>(),
      bindLook<DecodeRequest, decodeTokens>(),

      bindLook<StatisticsRequest, queryStatistics>().scans(),
      bindLook<DistributionRequest, queryDistribution>().scans(),
      bindLook<ChannelsRequest, queryChannels>().scans(),
      bindLook<ProfileRequest, queryProfiles>().scans(),
      bindLook<LeafListRequest, listLeaves>(),
      bindLook<ScopeListRequest, listScope>(),
      bindLook<LeafScanRequest, scanEachLeaf>().scans(),
      bindHandler<PrepareRequest, prepareDataset>().scans(Scanning::Prepares),
      bindHandler<CacheRequest, tendCache>(),
      bindLook<StorageRequest, queryStorage>(),
      bindHandler<PagingRequest, changePaging>(),

      bindLook<CheckRequest, findProblems>().scans(Scanning::AlwaysReads),
      bindLook<FindRequest, findRows>().scans(),
      bindLook<TopRequest, rankRows>().scans(),
      bindLook<LocateRequest, locateValue>(),
      bindHandler<SaveFoundRequest, saveFoundRows>(),
      bindHandler<EpisodesRequest, listEpisodes>().scans(),
      bindLook<EpisodePageRequest, pageOfEpisodes>(),
      bindLook<EpisodeIndexRequest, indexOfEpisode>(),
      bindLook<EpisodePlaceRequest, placeOfEpisode>(),
      bindLook<EpisodeStartsRequest, startsOfEpisodes>(),
      bindLook<ReturnCurveRequest, curveOfReturns>(),
      bindHandler<MarkEpisodesRequest, markEpisodes>(),
      bindHandler<ExportMarksRequest, exportMarks>(),
      bindHandler<ImportMarksRequest, importMarks>(),
      bindHandler<SaveEpisodesRequest, saveListedEpisodes>(),
      bindLook<ReviewKeysRequest, findReviewKeys>(),
      bindLook<DiffRequest, compareDatasets>().scans(Scanning::AlwaysReads),
      bindLook<SeriesRequest, followCheckpoints>(),
      bindHandler<SubtractRequest, openDifference>(),

      bindHandler<SamplerRequest, makeSampler>(),
      bindLook<DrawRequest, drawBatch>(),
      bindLook<BytesRequest, bytesOfLeaf>(),

      bindLook<PlanRequest, planAction>(),
      bindHandler<RunRequest, runAction>(),
      bindHandler<DevicesRequest, findDevices>(),
      bindHandler<ExportRequest, exportValues>(),
      bindHandler<ReportRequest, writeReportPage>().scans(),

      bindLook<BrowseRequest, browseFolder>(),
      bindHandler<StagingRequest, makeStaging>(),
      bindLook<StagedFilesRequest, listStagedFiles>(),
      bindLook<StagedBytesRequest, readStagedBytes>(),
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
