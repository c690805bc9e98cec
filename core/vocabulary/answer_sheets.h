#pragma once
#include "core/vocabulary/requests/check.h"
#include "core/vocabulary/requests/diff.h"
#include "core/vocabulary/requests/episodes.h"
#include "core/vocabulary/requests/profile.h"
#include "core/vocabulary/requests/series.h"
#include "core/vocabulary/requests/tokens.h"
#include "core/vocabulary/requests/top.h"
#include "core/vocabulary/sheet.h"

namespace tdscope {

// Answers as the window exports them and `--csv` prints them: a row for each item, in the answer's order.

[[nodiscard]] Sheet sheetOf(const Problems& problems);
[[nodiscard]] Sheet sheetOf(const std::vector<Difference>& differences);
[[nodiscard]] Sheet sheetOf(const FoundRows& found, const std::vector<std::string>& shown);
[[nodiscard]] Sheet sheetOf(const Ranking& ranking, const std::vector<std::string>& shown);
[[nodiscard]] Sheet sheetOf(const Series& series);
/// `decoded` may be empty.
[[nodiscard]] Sheet sheetOf(const TokenRow& row, const DecodedTokens& decoded, const std::vector<std::string>& shown);

// These are put together a row at a time.

[[nodiscard]] std::vector<std::string> episodeTitles(const FoundEpisodes& found);
[[nodiscard]] Sheet::Row episodeCells(const FoundEpisodes& found, const EpisodeSummary& episode);
/// Each appends to what names the row.
[[nodiscard]] std::vector<std::string> withProfileTitles(std::vector<std::string> titles,
                                                         const std::vector<double>& quantiles = {});
[[nodiscard]] Sheet::Row withProfileCells(Sheet::Row cells, const Profile& profile);

/// A shown cell, briefly and on one line.
[[nodiscard]] std::string describeCell(const Json& cell, std::size_t longest = 200);

}  // namespace tdscope
