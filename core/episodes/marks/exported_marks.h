#pragma once
#include "core/episodes/table/episode_table.h"

namespace tdscope {

// The JSON in which marks go to other people and programs. Both block, and throw Error and Cancelled.

[[nodiscard]] Json exportedMarks(const EpisodeTable& table, const Job& job);
ImportedMarks importExportedMarks(const EpisodeTable& table, const Json& exported, const Job& job);

}  // namespace tdscope
