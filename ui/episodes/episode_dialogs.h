#pragma once
#include "ui/episodes/episode_book.h"

namespace tdscope::ui {

// Each opens a dialog, and returns at once. The callback is called only if the user agrees.

/// `add` gets the column's definition.
void askForColumn(QWidget* parent, const OpenDatasetPtr& dataset, std::function<void(const std::string&)> add);

struct EpisodesToSave {
  enum class Which : std::uint8_t { NotDropped, Kept, Listed, Selected };

  Which which = Which::NotDropped;
  EpisodeSaving how;
};

void askWhatToSave(QWidget* parent, const EpisodeBook& episodes, std::int64_t selectedCount,
                   std::function<void(EpisodesToSave)> save);

/// Says what was saved, with the Python that loads it.
void showSavedEpisodes(QWidget* parent, const SavedEpisodes& saved, const std::string& path);

}  // namespace tdscope::ui
