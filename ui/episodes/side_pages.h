#pragma once
#include "ui/episodes/episode_book.h"
#include "ui/questions/dataset_page.h"
#include "ui/state/follower.h"

namespace tdscope::ui {

/// A large return curve, under how full the buffer is and how fast it is written.
[[nodiscard]] DatasetPage* makeLivePage(Workspace& workspace, int id, std::shared_ptr<EpisodeBook> episodes,
                                        const Follower& follower);
/// The selected key over each selected episode, from its first step.
[[nodiscard]] DatasetPage* makeOverlayPage(Workspace& workspace, int id, std::shared_ptr<EpisodeBook> episodes);

}  // namespace tdscope::ui
