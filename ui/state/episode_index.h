#pragma once
#include "core/vocabulary/catalog.h"
#include "core/vocabulary/requests/opening.h"

namespace tdscope::ui {

// An episode's index has an item for each batch dimension, as in "100:150, 1". None of these throws.

/// Whether `index` picks that episode, whatever it picks within a step.
[[nodiscard]] bool isOfEpisode(const std::string& index, const std::string& episode);
/// `index` for `entry`, with the episode's items in place of its first ones.
[[nodiscard]] std::string withEpisode(const std::string& index, const std::string& episode, const CatalogEntry& entry);
/// The same steps, once a ring's writer has gone on from `before` to `after`. Empty if they are all lost.
[[nodiscard]] std::string afterWriting(const std::string& episode, const DatasetFacts& before,
                                       const DatasetFacts& after);
/// How many of the oldest rows it has lost then.
[[nodiscard]] std::int64_t rowsLostBetween(const DatasetFacts& before, const DatasetFacts& after);

}  // namespace tdscope::ui
