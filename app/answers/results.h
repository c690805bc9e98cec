#pragma once
#include <span>

#include "core/service/snapshot.h"
#include "core/vocabulary/requests/actions.h"
#include "core/vocabulary/requests/check.h"
#include "core/vocabulary/requests/diff.h"
#include "core/vocabulary/requests/episodes.h"
#include "core/vocabulary/requests/kept.h"
#include "core/vocabulary/requests/profile.h"
#include "core/vocabulary/requests/series.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/requests/top.h"

namespace tdscope {

// Answers under the names that the command line's JSON and Python's results share. docs/command-line.md lists them.

/// For each entry of a catalog, what its scan found; nothing for one that has no values.
using ScansByEntry = std::vector<std::optional<ScannedLeaf>>;
[[nodiscard]] ScansByEntry scansByEntry(const Catalog& catalog, std::vector<ScannedLeaf> scanned);
/// A leaf that failed while it was read is damaged too.
[[nodiscard]] Json scanJson(const Catalog& catalog, const Key& top, const ScansByEntry& scans);

/// The same for a ProfileRequest.
[[nodiscard]] Json profilesJson(const Catalog& catalog, const Key& top, const std::vector<LeafProfile>& profiles,
                                const ProfileOptions& options);
/// For each LeafProfile::place, the entry of the catalog.
[[nodiscard]] std::vector<std::size_t> entriesByPlace(const Catalog& catalog);

/// An object with each expression's cell.
[[nodiscard]] Json shownJson(const std::vector<std::string>& shown, const ShownCells& cells);
[[nodiscard]] Json rankedRowJson(const RankedRow& ranked, const std::vector<std::string>& shown);
/// `checkpoints` are in the order in which they were given.
[[nodiscard]] Json seriesJson(const Series& series, const std::vector<Snapshot>& checkpoints);

[[nodiscard]] Json problemsJson(const Problems& problems);

[[nodiscard]] std::vector<std::string> describeNotCompared(const Snapshot& before, const Snapshot& after);
[[nodiscard]] Json differencesJson(const std::vector<Difference>& differences,
                                   const std::vector<std::string>& notCompared);

/// All but the list.
[[nodiscard]] Json episodesSummaryJson(const FoundEpisodes& found);
[[nodiscard]] Json episodeJson(const FoundEpisodes& found, const EpisodeSummary& episode,
                               std::span<const double> agentReturns);

/// `warnings`, which are all of it as sentences, and `losses`.
Json& addCaveats(Json& json, const Caveats& caveats);
[[nodiscard]] Json planJson(const Plan& plan);
/// Asks `result` for its tree. Throws Error.
[[nodiscard]] Json outcomeJson(const Snapshot& result, const ActionReport& outcome);

[[nodiscard]] Json preparedJson(const Prepared& prepared);

}  // namespace tdscope
