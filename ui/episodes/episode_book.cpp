#include "ui/episodes/episode_book.h"

#include "ui/state/dataset_preferences.h"

namespace tdscope::ui {

EpisodeBook::EpisodeBook(Workspace& workspace, Settings& settings, int id)
    : m_workspace(workspace), m_settings(settings), m_id(id) {
  const OpenDataset& dataset = *workspace.dataset(workspace.placeOf(id));
  if (!dataset.path.empty()) m_query.columns = DatasetPreferences(settings).columnsOf(dataset.address());
  connect(&workspace, &Workspace::snapshotOffered, this, &EpisodeBook::followDataset);
  for (const auto signal : {&Workspace::datasetAdded, &Workspace::datasetRefreshed}) {
    connect(&workspace, signal, this, [this](int place) {
      if (m_workspace.idOf(place) != m_id) return;
      // Anything but a snapshot that was offered, as after a reload, is read afresh.
      const OpenDatasetPtr& now = m_workspace.dataset(place);
      if (now == m_offered.lock()) return;
      m_onlyGrew = false;
      if (m_counts.firstNumber != 0) m_chosen.reset();  // they are numbered from 0 again
      if (m_wasAsked) update();
    });
  }
  connect(&workspace, &Workspace::focusChanged, this, [this] { markStarts(false); });
}

EpisodeBook::~EpisodeBook() { GuiScheduler::instance().dispose(std::move(m_listed)); }

void EpisodeBook::ask(const EpisodeQuery& query) {
  m_query = query;
  m_wasAsked = true;
  emit reading();
  update();
}

void EpisodeBook::askOnce() {
  if (!m_wasAsked) ask(m_query);
}

void EpisodeBook::followDataset() {
  const int place = m_workspace.placeOf(m_id);
  if (place < 0 || m_workspace.newest(place) == m_workspace.dataset(place)) return;
  m_offered = m_workspace.newest(place);
  // One that is under way is finished first, or a fast writer would never let it.
  if (m_wasAsked && !m_listing.isRunning() && m_asked.lock() != m_workspace.newest(place)) update();
}

void EpisodeBook::update() {
  const int place = m_workspace.placeOf(m_id);
  if (place < 0) return;
  const OpenDatasetPtr dataset = m_workspace.newest(place);
  m_asked = dataset;
  EpisodesRequest request{m_query};
  if (m_listed && m_listed->dataset->service() == dataset->service() && (m_listed->dataset == dataset || m_onlyGrew)) {
    request.earlier = m_listed->found.list;
    request.isOlder = m_listed->dataset != dataset;
  }
  struct Answer {
    ListedEpisodesPtr listed;
    std::optional<std::int64_t> chosenRow;
  };
  m_listing.start(
      request.isOlder ? QString() : tr("Reading episodes"),
      [dataset, request, chosen = m_chosen](const Job& job) {
        const auto listed =
            std::make_shared<const ListedEpisodes>(ListedEpisodes{dataset, dataset->ask(request, job), request.query});
        return Answer{listed,
                      chosen ? dataset->ask(EpisodePlaceRequest{listed->found.list, *chosen}, job) : std::nullopt};
      },
      [this, chosen = m_chosen](Answer answer) {
        take(std::move(answer.listed), chosen == m_chosen ? answer.chosenRow : std::nullopt);
        const int now = m_workspace.placeOf(m_id);
        if (now >= 0 && (chosen != m_chosen || m_workspace.newest(now) != m_listed->dataset) && !m_listing.isRunning())
          update();
      },
      [this](const JobFailure& failure) { fail(failure); });
}

void EpisodeBook::take(ListedEpisodesPtr listed, std::optional<std::int64_t> chosenRow) {
  if (m_listed && listed->query.columns != m_listed->query.columns && !listed->dataset->path.empty()) {
    DatasetPreferences preferences(m_settings);
    preferences.rememberColumns(listed->dataset->address(), listed->query.columns);
    preferences.save(m_settings);
  }
  const bool hasSameEpisodes =
      m_listed && m_listed->dataset == listed->dataset && m_listed->query.joinsById == listed->query.joinsById;
  if (m_listed) GuiScheduler::instance().dispose(std::move(m_listed));
  m_listed = std::move(listed);
  m_counts = m_listed->found.counts;
  m_onlyGrew = true;
  markStarts(!hasSameEpisodes);
  emit changed(chosenRow.value_or(-1));
}

void EpisodeBook::fail(const JobFailure& failure) {
  // The columns may be of entries that are gone, or remembered from a file that had others.
  const bool isNewQuery = m_listed && m_listed->query != m_query;
  const EpisodeQuery plain{.joinsById = m_query.joinsById};
  if (!isNewQuery && m_query != plain && !failure.cancelled && !failure.disconnected) {
    m_query = plain;
    return update();
  }
  if (m_listed) m_query = m_listed->query;
  m_wasAsked = m_listed != nullptr;
  emit failed(failure.message);
}

void EpisodeBook::setSelectedRows(std::vector<std::int64_t> rows) {
  m_selected = std::move(rows);
  emit selectionChanged();
}

void EpisodeBook::mark(std::vector<std::int64_t> rows, std::optional<Decision> decision,
                       std::optional<std::string> note) {
  if (!m_listed || rows.empty()) return;
  m_unsentMarks.emplace_back(m_listed,
                             MarkEpisodesRequest{m_listed->found.list, std::move(rows), decision, std::move(note)});
  if (!m_marking.isRunning()) sendNextMark();
}

void EpisodeBook::sendNextMark() {
  if (m_unsentMarks.empty()) return;
  const auto [listed, request] = m_unsentMarks.front();
  m_unsentMarks.pop_front();
  m_marking.ask(
      tr("Marking"), listed->dataset, request,
      [this, through = listed](const EpisodeCounts& counts) {
        sendNextMark();
        if (through != m_listed || m_listing.isRunning()) return update();  // a newer list may have missed it
        m_counts = counts;
        emit marked();
      },
      [this](const JobFailure& failure) {
        sendNextMark();
        emit failed(tr("Not marked: %1").arg(failure.message));
      });
}

void EpisodeBook::markStarts(bool evenIfKnown) {
  const int place = m_workspace.placeOf(m_id);
  if (!m_listed || !m_listed->found.fitsTree || place < 0) return;
  const bool isFocused = m_workspace.focus().dataset == m_workspace.dataset(place);
  const auto environment = isFocused ? m_workspace.focus().subject.rows.environment : m_markedEnvironment;
  if (std::exchange(m_markedEnvironment, environment) == environment && !evenIfKnown) return;
  m_findingStarts.ask({}, m_listed->dataset, EpisodeStartsRequest{m_listed->found.list, environment},
                      [this, environment](std::vector<std::int64_t> rows) {
                        if (const int at = m_workspace.placeOf(m_id); at >= 0)
                          m_workspace.setMarks(at, Mark::EpisodeStart, {std::move(rows), environment});
                      });
}

std::shared_ptr<EpisodeBook> EpisodeBooks::of(int id) {
  std::erase_if(m_books, [](const auto& entry) { return entry.second.expired(); });
  if (m_books.contains(id)) return m_books[id].lock();
  auto list = std::make_shared<EpisodeBook>(m_workspace, m_settings, id);
  m_books[id] = list;
  return list;
}

}  // namespace tdscope::ui
