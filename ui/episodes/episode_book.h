#pragma once
#include <QObject>

#include <deque>
#include <map>

#include "core/vocabulary/requests/episodes.h"
#include "ui/state/settings.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

/// A list that a service holds, with the snapshot that it is of.
struct ListedEpisodes {
  OpenDatasetPtr dataset;
  FoundEpisodes found;
  EpisodeQuery query;
};
using ListedEpisodesPtr = std::shared_ptr<const ListedEpisodes>;

/// One open dataset's episodes, which the list, the return curve and the overlay all observe. Once asked for, it keeps
/// up with the dataset. A *row* is a place in the list as it is filtered and sorted.
class EpisodeBook final : public QObject {
  Q_OBJECT
 public:
  EpisodeBook(Workspace& workspace, Settings& settings, int id);
  ~EpisodeBook() override;

  /// Null until the first answer.
  [[nodiscard]] const ListedEpisodesPtr& listed() const { return m_listed; }
  [[nodiscard]] const EpisodeCounts& counts() const { return m_counts; }
  /// As last asked for. One that fails is taken back.
  [[nodiscard]] const EpisodeQuery& query() const { return m_query; }
  [[nodiscard]] bool wasAsked() const { return m_wasAsked; }
  void ask(const EpisodeQuery& query);
  /// Does nothing if it was asked already.
  void askOnce();

  /// The number of the episode that is being watched, which outlasts sorting.
  [[nodiscard]] std::optional<std::int64_t> chosen() const { return m_chosen; }
  void setChosen(std::int64_t number) { m_chosen = number; }
  /// For the overlay.
  [[nodiscard]] const std::vector<std::int64_t>& selectedRows() const { return m_selected; }
  void setSelectedRows(std::vector<std::int64_t> rows);
  /// Marks are stored in the order in which they are given.
  void mark(std::vector<std::int64_t> rows, std::optional<Decision> decision, std::optional<std::string> note);

 signals:
  void reading();
  /// `chosenRow` is where the chosen episode is now, or -1.
  void changed(qint64 chosenRow);
  void marked();
  void selectionChanged();
  void failed(const QString& message);
  /// From a plot.
  void episodeWanted(qint64 number);

 private:
  void followDataset();
  void update();
  void take(ListedEpisodesPtr listed, std::optional<std::int64_t> chosenRow);
  void fail(const JobFailure& failure);
  void sendNextMark();
  void markStarts(bool evenIfKnown);

  Workspace& m_workspace;
  Settings& m_settings;
  int m_id;
  EpisodeQuery m_query;
  bool m_wasAsked = false;
  std::weak_ptr<const OpenDataset> m_asked;  // the snapshot that was last asked about
  std::weak_ptr<const OpenDataset> m_offered;
  bool m_onlyGrew = false;  // since m_listed
  ListedEpisodesPtr m_listed;
  EpisodeCounts m_counts;
  std::optional<std::int64_t> m_chosen;
  std::vector<std::int64_t> m_selected;
  std::deque<std::pair<ListedEpisodesPtr, MarkEpisodesRequest>> m_unsentMarks;
  std::optional<std::int64_t> m_markedEnvironment;
  LatestJob m_listing{Lane::Scan};
  LatestJob m_marking{Lane::Action};
  LatestJob m_findingStarts;
};

/// One for each open dataset, made when first needed.
class EpisodeBooks {
 public:
  EpisodeBooks(Workspace& workspace, Settings& settings) : m_workspace(workspace), m_settings(settings) {}
  [[nodiscard]] std::shared_ptr<EpisodeBook> of(int id);

 private:
  Workspace& m_workspace;
  Settings& m_settings;
  std::map<int, std::weak_ptr<EpisodeBook>> m_books;  // the pages own them
};

}  // namespace tdscope::ui
