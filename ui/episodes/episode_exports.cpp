// What the page of episodes writes: datasets, videos and marks.

#include <QTableView>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/operations/episode_pages.h"
#include "core/operations/questions.h"
#include "core/operations/video.h"
#include "core/remote/download.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/episodes/episode_dialogs.h"
#include "ui/episodes/episode_model.h"
#include "ui/episodes/episodes_page.h"

namespace tdscope::ui {

void EpisodesPage::save() {
  const ListedEpisodesPtr listed = m_episodes->listed();
  if (!listed || !dataset()) return;
  const std::vector<std::int64_t> selected = selectedRows(kMostFoundRows);
  askWhatToSave(this, *m_episodes, std::ssize(selected), [this, listed, selected](EpisodesToSave wanted) {
    using enum EpisodesToSave::Which;
    if (!dataset()) return;
    const auto saved = std::make_shared<SavedEpisodes>();
    const auto write = [listed, selected, wanted, saved](const std::string& path, bool allowsLoss, const Job& job) {
      SaveEpisodesRequest request{listed->found.list, std::nullopt, path, wanted.how};
      request.how.allowsLoss = allowsLoss;
      if (wanted.which == Selected) request.places = selected;
      if (wanted.which == NotDropped || wanted.which == Kept) {
        const EpisodeQuery query{.joinsById = listed->query.joinsById,
                                 .filter = wanted.which == Kept ? "kept" : "not dropped"};
        request.list = listed->dataset->ask(EpisodesRequest{query, listed->found.list}, job.part(0, 1)).list;
      }
      *saved = listed->dataset->ask(request, job);
      return saved->caveats;
    };
    saveAs("-kept" + shown(wanted.how.keepsLayout ? listed->found.ownSuffix.value_or("") : ""), write,
           [this, saved](const std::string& path) { showSavedEpisodes(this, *saved, path); });
  });
}

void EpisodesPage::exportVideo() {
  const ListedEpisodesPtr listed = m_episodes->listed();
  const int row = m_table->currentIndex().row();
  const EpisodeSummary* episode = m_model->episodeAt(row);
  if (!listed || episode == nullptr) return;
  VideoOptions wanted{.replacesFile = true};  // the file dialog asks
  if (workspace().playbackSpeed() > 0) wanted.framesPerSecond = workspace().playbackSpeed();
  const QString name = episode->name.empty() ? tr("episode %1").arg(episode->number) : shown(episode->name);
  askWhereToSave(
      this, name, {{"mp4", tr("MP4 video")}, {"gif", tr("Animated GIF")}, {"webm", tr("WebM video")}},
      [this, listed, row, wanted](const std::string& file) {
        anotherJob().start(
            tr("Encoding"),
            [listed, row, wanted, file](const Job& job) {
              VideoOptions video = wanted;
              video.cameras = listed->dataset->ask(ReviewKeysRequest{}, job).cameras;
              video.index = listed->dataset->ask(EpisodeIndexRequest{listed->found.list, row}, job);
              video.file = file;
              return tdscope::exportVideo(*listed->dataset, video, job);
            },
            [this, file](std::int64_t frames) {
              summarise(tr("Exported %1 to %2").arg(shown(formatCount(frames, "frame", "frames")), shown(file)));
            },
            [this](const JobFailure& failure) { summarise(tr("Not exported: %1").arg(failure.message)); });
      });
}

Exportable EpisodesPage::exportable() const {
  const ListedEpisodesPtr listed = m_episodes->listed();
  if (!listed) return {};
  const auto sheet = [listed](const Job& job) {
    const FoundEpisodes& found = listed->found;
    constexpr std::int64_t kMostEpisodes = 1'000'000;
    if (found.count > kMostEpisodes)
      throw Error(ErrorKind::Refused, "the window takes up to " + formatCount(kMostEpisodes) +
                                          " episodes; filter them, or add --csv to the command");
    return EpisodePages(*listed->dataset, found, {}, job).table().sheet();
  };
  return {listed->dataset, tr("episodes"), sheet, reproduce(*listed->dataset, listed->query)};
}

void EpisodesPage::importMarks() {
  const ListedEpisodesPtr listed = m_episodes->listed();
  if (!listed) return;
  const auto take = [this, listed](const std::vector<std::string>& files) {
    anotherJob().start(
        tr("Importing"),
        [listed, file = files.at(0)](const Job& job) {
          return readMarksInto(*listed->dataset, listed->found.list, file, job);
        },
        [this](const ImportedMarks& imported) {
          m_news = shown(imported.describe());
          change([](EpisodeQuery&) {});
        },
        [this](const JobFailure& failure) { summarise(tr("Not imported: %1").arg(failure.message)); });
  };
  askWhatToOpen(this, tr("Import marks"), QFileDialog::ExistingFile, take, {}, tr("JSON (*.json)"));
}

void EpisodesPage::exportMarks() {
  const ListedEpisodesPtr listed = m_episodes->listed();
  if (!listed) return;
  askWhereToSave(this, shown(listed->dataset->name) + " marks", {{"json", tr("JSON")}},
                 [this, listed](const std::string& file) {
                   anotherJob().start(
                       tr("Exporting"),
                       [listed, file](const Job& job) {
                         writeMarks(*listed->dataset, listed->found.list, file, true, job);
                         return file;
                       },
                       [this](const std::string& written) { summarise(tr("Exported to %1").arg(shown(written))); },
                       [this](const JobFailure& failure) { summarise(tr("Not exported: %1").arg(failure.message)); });
                 });
}

}  // namespace tdscope::ui
