#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/actions/export.h"
#include "core/benchmarks/runner.h"
#include "core/episodes/table/episode_requests.h"
#include "core/process/storage_location.h"
#include "core/scan/scan_cache.h"
#include "core/search/find.h"
#include "core/search/row_values.h"
#include "core/search/save_rows.h"
#include "core/search/top.h"
#include "core/service/handlers/actions.h"
#include "core/service/handlers/bind.h"
#include "core/service/handlers/entries.h"
#include "core/service/handlers/files.h"
#include "core/service/handlers/opening.h"
#include "core/service/handlers/questions.h"
#include "core/service/handlers/sampling.h"
#include "core/service/handlers/sharing.h"
#include "core/tokens/tokens_query.h"
#include "core/views/pictures/picture_query.h"
#include "core/views/plots/grid_query.h"
#include "core/views/plots/histogram_query.h"
#include "core/views/plots/range_query.h"
#include "core/views/plots/scatter_query.h"
#include "core/views/prepare.h"
#include "core/views/record_query.h"
#include "core/views/statistics/leaves_query.h"
#include "core/views/statistics/profile_query.h"
#include "core/views/statistics/summary_query.h"
#include "core/views/storage_query.h"
#include "core/views/table_query.h"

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

      bindReadOnly<StorageLocationRequest, findStorageLocations>(),
      bindHandler<ShareRequest, shareTree>(),
      bindHandler<OpenSharedRequest, openShared>(),

      bindReadOnly<CatalogRequest, listEntries>(),
      bindReadOnly<DescribeRequest, describeSelection>(),
      bindReadOnly<FindKeyRequest, findKey>(),
      bindReadOnly<TextRequest, textOfEntry>(),
      bindReadOnly<ValuesRequest, valuesOfLeaf>(),
      bindReadOnly<PythonRequest, pythonOfEntry>(),
      bindReadOnly<FolderRequest, folderOfEntry>(),
      bindReadOnly<RawPreviewRequest, previewRawLeaf>(),

      bindReadOnly<TableRequest, queryTable>(),
      bindReadOnly<SheetRequest, querySheet>(),
      bindReadOnly<GridRequest, queryGrid>().scans(),
      bindReadOnly<RangeRequest, queryRange>().scans(),
      bindReadOnly<HeatmapRequest, queryHeatmap>().scans(),
      bindReadOnly<HistogramRequest, queryHistogram>().scans(),
      bindReadOnly<PictureRequest, queryPicture>(),
      bindReadOnly<DetailRequest, queryDetail>(),
      bindReadOnly<PixelRequest, queryPixel>(),
      bindReadOnly<RecordRequest, queryRecord>(),
      bindReadOnly<AheadRequest<PictureRequest>, picturesAhead>(),
      bindReadOnly<AheadRequest<RecordRequest>, recordsAhead>(),
      bindReadOnly<ScatterRequest, queryScatter>().scans(),
      bindReadOnly<PairRequest, queryPair>(),
      bindReadOnly<TokensRequest, queryTokens>(),
      bindReadOnly<DecodeRequest, decodeTokens>(),

      bindReadOnly<StatisticsRequest, queryStatistics>().scans(),
      bindReadOnly<DistributionRequest, queryDistribution>().scans(),
      bindReadOnly<ChannelsRequest, queryChannels>().scans(),
      bindReadOnly<ProfileRequest, queryProfiles>().scans(),
      bindReadOnly<LeafListRequest, listLeaves>(),
      bindReadOnly<ScopeListRequest, listScope>(),
      bindReadOnly<LeafScanRequest, scanEachLeaf>().scans(),
      bindHandler<PrepareRequest, prepareDataset>().scans(Scanning::Prepares),
      bindHandler<CacheRequest, manageCache>(),
      bindReadOnly<StorageRequest, queryStorage>(),
      bindHandler<PagingRequest, changePaging>(),

      bindReadOnly<CheckRequest, findProblems>().scans(Scanning::AlwaysReads),
      bindReadOnly<FindRequest, findRows>().scans(),
      bindReadOnly<TopRequest, rankRows>().scans(),
      bindReadOnly<LocateRequest, locateValue>(),
      bindHandler<SaveFoundRequest, saveFoundRows>(),
      bindHandler<EpisodesRequest, listEpisodes>().scans(),
      bindReadOnly<EpisodePageRequest, pageOfEpisodes>(),
      bindReadOnly<EpisodeIndexRequest, indexOfEpisode>(),
      bindReadOnly<EpisodePlaceRequest, placeOfEpisode>(),
      bindReadOnly<EpisodeStartsRequest, startsOfEpisodes>(),
      bindReadOnly<ReturnCurveRequest, curveOfReturns>(),
      bindHandler<MarkEpisodesRequest, markEpisodes>(),
      bindHandler<ExportMarksRequest, exportMarks>(),
      bindHandler<ImportMarksRequest, importMarks>(),
      bindHandler<SaveEpisodesRequest, saveListedEpisodes>(),
      bindReadOnly<ReviewKeysRequest, findReviewKeys>(),
      bindReadOnly<DiffRequest, compareDatasets>().scans(Scanning::AlwaysReads),
      bindReadOnly<SeriesRequest, followCheckpoints>(),
      bindHandler<SubtractRequest, openDifference>(),

      bindHandler<SamplerRequest, makeSampler>(),
      bindReadOnly<DrawRequest, drawBatch>(),
      bindReadOnly<BytesRequest, bytesOfLeaf>(),

      bindReadOnly<PlanRequest, planAction>(),
      bindHandler<RunRequest, runAction>(),
      bindHandler<DevicesRequest, findDevices>(),
      bindHandler<ExportRequest, exportValues>(),
      bindHandler<ReportRequest, writeReportPage>().scans(),

      bindReadOnly<BrowseRequest, browseFolder>(),
      bindHandler<StagingRequest, makeStaging>(),
      bindReadOnly<StagedFilesRequest, listStagedFiles>(),
      bindReadOnly<StagedBytesRequest, readStagedBytes>(),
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
