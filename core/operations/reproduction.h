#pragma once
#include <string>
#include <vector>

#include "core/service/snapshot.h"
#include "core/vocabulary/requests/diff.h"
#include "core/vocabulary/requests/episodes.h"
#include "core/vocabulary/requests/profile.h"
#include "core/vocabulary/requests/tokens.h"
#include "core/vocabulary/requests/top.h"

namespace tdscope {

/// A question as a command and as a Python program. Both are empty for a dataset that has no path.
struct Reproduction {
  std::string command;
  std::string python;
};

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

}  // namespace tdscope
