#pragma once
#include "core/base/error.h"
#include "core/base/job.h"
#include "core/vocabulary/requests/actions.h"
#include "core/vocabulary/requests/benchmarks.h"
#include "core/vocabulary/requests/check.h"
#include "core/vocabulary/requests/diff.h"
#include "core/vocabulary/requests/entries.h"
#include "core/vocabulary/requests/episodes.h"
#include "core/vocabulary/requests/exports.h"
#include "core/vocabulary/requests/find.h"
#include "core/vocabulary/requests/grid.h"
#include "core/vocabulary/requests/histogram.h"
#include "core/vocabulary/requests/lending.h"
#include "core/vocabulary/requests/opening.h"
#include "core/vocabulary/requests/pictures.h"
#include "core/vocabulary/requests/record.h"
#include "core/vocabulary/requests/scatter.h"
#include "core/vocabulary/requests/series.h"
#include "core/vocabulary/requests/storage.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/requests/table.h"
#include "core/vocabulary/requests/tokens.h"
#include "core/vocabulary/requests/top.h"

namespace tdscope {

// What a value must satisfy when it comes from another process. Code that takes one indexes and divides by its members
// without looking, as it may for values that the core has made. The wire's reader calls these on every value of such a
// type, after its members, however deep it lies.

// An enumeration that is not listed cannot travel.
constexpr auto lastValueOf(Change /*type*/) { return Change::Renamed; }
constexpr auto lastValueOf(ComplexPart /*type*/) { return ComplexPart::Phase; }
constexpr auto lastValueOf(DataRole /*type*/) { return DataRole::ClassField; }
constexpr auto lastValueOf(DType /*type*/) { return DType::Complex128; }
constexpr auto lastValueOf(Ending /*type*/) { return Ending::Unfinished; }
constexpr auto lastValueOf(ErrorKind /*type*/) { return ErrorKind::Lossy; }
constexpr auto lastValueOf(Fidelity /*type*/) { return Fidelity::Exact; }
constexpr auto lastValueOf(LossKind /*type*/) { return LossKind::Form; }
constexpr auto lastValueOf(NodeKind /*type*/) { return NodeKind::Damaged; }
constexpr auto lastValueOf(Paging /*type*/) { return Paging::Evict; }
constexpr auto lastValueOf(PixelLayout /*type*/) { return PixelLayout::ColourFrames; }
constexpr auto lastValueOf(Priority /*type*/) { return Priority::Visible; }
constexpr auto lastValueOf(RangeMode /*type*/) { return RangeMode::Manual; }
constexpr auto lastValueOf(RingOrder /*type*/) { return RingOrder::Unknown; }
constexpr auto lastValueOf(Severity /*type*/) { return Severity::Note; }
constexpr auto lastValueOf(Sought /*type*/) { return Sought::Lowest; }
constexpr auto lastValueOf(StorageKind /*type*/) { return StorageKind::None; }
constexpr auto lastValueOf(Decision /*type*/) { return Decision::Drop; }

[[nodiscard]] bool isWellFormed(const Shape& shape);
[[nodiscard]] bool isWellFormed(const Range& range);
[[nodiscard]] bool isWellFormed(const Slice& slice);

// In answers.
[[nodiscard]] bool isWellFormed(const Catalog& catalog);
[[nodiscard]] bool isWellFormed(const DatasetFacts& facts);
[[nodiscard]] bool isWellFormed(const Density& density);
[[nodiscard]] bool isWellFormed(const EntryDetails& details);
[[nodiscard]] bool isWellFormed(const EpisodeCounts& counts);
[[nodiscard]] bool isWellFormed(const EpisodePage& page);
[[nodiscard]] bool isWellFormed(const EpisodeSummary& episode);
[[nodiscard]] bool isWellFormed(const ExtremesGrid& grid);
[[nodiscard]] bool isWellFormed(const FoundEpisodes& found);
[[nodiscard]] bool isWellFormed(const FoundRows& found);
[[nodiscard]] bool isWellFormed(const GridAnswer& answer);
[[nodiscard]] bool isWellFormed(const Growth& growth);
[[nodiscard]] bool isWellFormed(const Histogram& histogram);
[[nodiscard]] bool isWellFormed(const HistogramAnswer& answer);
[[nodiscard]] bool isWellFormed(const Picture& picture);
[[nodiscard]] bool isWellFormed(const Plan& plan);
[[nodiscard]] bool isWellFormed(const Ranking& ranking);
[[nodiscard]] bool isWellFormed(const Ring& ring);
[[nodiscard]] bool isWellFormed(const RowAxis& rows);
[[nodiscard]] bool isWellFormed(const Series& series);
[[nodiscard]] bool isWellFormed(const ShadedGrid& grid);
[[nodiscard]] bool isWellFormed(const Subject& subject);
[[nodiscard]] bool isWellFormed(const TablePage& page);
[[nodiscard]] bool isWellFormed(const TokenRow& row);
[[nodiscard]] bool isWellFormed(const TokenValues& values);
[[nodiscard]] bool isWellFormed(const Totals& totals);

// In requests.
[[nodiscard]] bool isWellFormed(const ChannelsRequest& request);
[[nodiscard]] bool isWellFormed(const DistributionRequest& request);
[[nodiscard]] bool isWellFormed(const FindRequest& request);
[[nodiscard]] bool isWellFormed(const GridRequest& request);
[[nodiscard]] bool isWellFormed(const HeldTensor& tensor);
[[nodiscard]] bool isWellFormed(const HistogramRequest& request);
[[nodiscard]] bool isWellFormed(const LeafScanRequest& request);
[[nodiscard]] bool isWellFormed(const LiveState& state);
[[nodiscard]] bool isWellFormed(const PictureRequest& request);
[[nodiscard]] bool isWellFormed(const Plane& plane);
[[nodiscard]] bool isWellFormed(const ScatterRequest& request);
[[nodiscard]] bool isWellFormed(const StorageRequest& request);
[[nodiscard]] bool isWellFormed(const TableRequest& request);
[[nodiscard]] bool isWellFormed(const BenchmarkRequest& request);

}  // namespace tdscope
