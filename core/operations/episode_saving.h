#pragma once
#include "core/operations/writing.h"
#include "core/vocabulary/requests/episodes.h"

namespace tdscope {

// What `episodes` shares with the operations that Python has for parts of it.

void declareById(Options& options, bool& target);
/// Returns the options that it has added.
std::vector<Option*> declareEpisodeSaving(Options& options, EpisodeSaving& target);

struct EpisodesSaved {
  Caveats caveats;
  Json::Object fields;  ///< `saved` and `python`.
  std::string python;
};

[[nodiscard]] EpisodesSaved saveEpisodesAt(const SavePlace& place, const Snapshot& dataset, SaveEpisodesRequest request,
                                           FrontEnd& frontEnd);
/// Tells what was imported.
[[nodiscard]] ImportedMarks importMarksFrom(const std::string& file, const Snapshot& dataset, const Handle& list,
                                            FrontEnd& frontEnd);

}  // namespace tdscope
