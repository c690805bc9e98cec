#pragma once
#include "core/operations/reproduction.h"
#include "core/vocabulary/requests/check.h"
#include "core/vocabulary/requests/diff.h"
#include "core/vocabulary/requests/episodes.h"
#include "core/vocabulary/requests/profile.h"
#include "core/vocabulary/requests/series.h"
#include "core/vocabulary/requests/tokens.h"
#include "core/vocabulary/requests/top.h"

namespace tdscope {

// For the window, which sends its own requests: their answers as the operations list them, and the operations that give
// the same. Each is defined with its verb.

[[nodiscard]] Table tableOf(const Problems& problems);
[[nodiscard]] Table tableOf(const std::vector<Difference>& differences);
[[nodiscard]] Table tableOf(const FoundRows& found, const std::vector<std::string>& shown);
[[nodiscard]] Table tableOf(const Ranking& ranking, const std::vector<std::string>& shown);
[[nodiscard]] Table tableOf(const Series& series);
[[nodiscard]] Table tableOf(const TokenRow& row, const DecodedTokens& decoded, const std::vector<std::string>& shown);
/// Adds the columns of statistics. `profileAt` gives null for a row that has none.
void addProfileColumns(Table& table, const std::function<const Profile*(std::size_t row)>& profileAt,
                       const std::vector<double>& quantiles = {});

/// What `show` and indexing give.
[[nodiscard]] Reproduction reproduceValues(const Snapshot& dataset, const Selection& selection);
[[nodiscard]] Reproduction reproduce(const Snapshot& dataset, const ProfileRequest& request);
[[nodiscard]] Reproduction reproduce(const Snapshot& dataset, const CheckRequest& request);
[[nodiscard]] Reproduction reproduce(const Snapshot& dataset, const FindRequest& request);
[[nodiscard]] Reproduction reproduce(const Snapshot& dataset, const TopRequest& request);
[[nodiscard]] Reproduction reproduce(const Snapshot& dataset, const EpisodeQuery& query);
/// The selection has the key of the ids, and picks one sequence.
[[nodiscard]] Reproduction reproduceTokens(const Snapshot& dataset, const TokensRequest& request,
                                           const std::string& tokenizer);
[[nodiscard]] Reproduction reproduceDiff(const Snapshot& before, const Snapshot& after, Tolerance tolerance);
[[nodiscard]] Reproduction reproduceSeries(const std::vector<Snapshot>& checkpoints);

/// Asks the service that holds them. Throws Error unless one holds all, and Cancelled.
[[nodiscard]] Series askForSeries(const std::vector<Snapshot>& checkpoints, const Job& job);
/// Why one of Series::unrelated is left out.
[[nodiscard]] std::string describeUnrelated(const Snapshot& checkpoint);

}  // namespace tdscope
