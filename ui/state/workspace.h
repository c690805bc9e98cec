#pragma once
#include <QObject>

#include <optional>

#include "core/vocabulary/subject.h"
#include "ui/jobs/latest_job.h"
#include "ui/state/open_dataset.h"

namespace tdscope::ui {

/// What the views and panels show. `dataset` is null while nothing is selected.
struct Focus {
  OpenDatasetPtr dataset;
  Subject subject;

  /// "buffer / next / reward"
  [[nodiscard]] QString title() const;
};

/// A node of an open dataset, by a name that outlasts reloads and the closing of other datasets.
struct NodeRef {
  int dataset = 0;  ///< See Workspace::idOf().
  Key key;

  bool operator==(const NodeRef&) const = default;
};

/// Why a row is marked on plots.
enum class Mark : std::uint8_t { EpisodeStart, Found };

struct MarkedRows {
  std::vector<std::int64_t> rows;           ///< As the dataset numbers them.
  std::optional<std::int64_t> environment;  ///< Set if they hold for only one.
};

/// The open datasets, the selection, the index and the row cursor. Widgets observe this, and never call each other.
/// Datasets are named by their place in the list.
class Workspace final : public QObject {
  Q_OBJECT
 public:
  explicit Workspace(ServicePtr service) : m_service(std::move(service)) {}
  ~Workspace() override;

  /// This machine's.
  [[nodiscard]] const ServicePtr& service() const { return m_service; }

  [[nodiscard]] int count() const { return static_cast<int>(m_open.size()); }
  [[nodiscard]] const OpenDatasetPtr& dataset(int place) const {
    return m_open[static_cast<std::size_t>(place)].dataset;
  }
  [[nodiscard]] int idOf(int place) const { return m_open[static_cast<std::size_t>(place)].id; }
  /// -1 once it is closed.
  [[nodiscard]] int placeOf(int id) const;
  [[nodiscard]] int placeOf(const OpenDatasetPtr& dataset) const;
  /// Of the one that the program which started this window shares with it; -1 if there is none.
  [[nodiscard]] int placeOfLent() const;
  /// Its name, after its host and as many of its parent folders as tell it from the others there: "gpu7:run_2/buffer".
  [[nodiscard]] QString nameOf(const OpenDataset& dataset) const;

  /// Selects `key` in it. One that is open under the same path already is replaced, and keeps its id and its cursor.
  void add(OpenDatasetPtr dataset, const Key& key = {});
  /// Puts a newer snapshot in place of a dataset. The views keep the old one until the new is described.
  void refresh(int place, OpenDatasetPtr dataset);
  /// Notes a newer snapshot, which the views get at catchUp(). Whatever reads only new rows need not wait for them.
  void offer(int place, OpenDatasetPtr dataset);
  void catchUp(int place);
  /// The one on offer, or else the one that is shown.
  [[nodiscard]] const OpenDatasetPtr& newest(int place) const;
  /// Rises whenever answers about the dataset may no longer hold, which adding an entry or names does not cause.
  [[nodiscard]] int revisionOf(int place) const { return m_open[static_cast<std::size_t>(place)].revision; }
  void close(int place);

  /// -1 while nothing is open.
  [[nodiscard]] int current() const { return m_current; }
  /// As asked for. focus() follows once it has been looked at.
  [[nodiscard]] const Selection& selection() const { return m_selection; }
  [[nodiscard]] const Focus& focus() const { return m_focus; }
  /// With `index`, or by default the index there is, where it fits the new node.
  void select(int place, const Key& key, const std::optional<std::string>& index = std::nullopt);
  /// One that does not fit gives indexChecked() with the reason, and leaves the focus as it is.
  void setIndex(const std::string& index);
  /// Of the current dataset. Its views and all questions about it follow.
  void chooseRows(RowChoice choice);
  void setComplexPart(ComplexPart part);

  /// The index of the episode that is being watched, which the pins follow; empty if there is none. It lasts until
  /// another index or dataset is chosen.
  [[nodiscard]] const std::string& episode() const { return m_episode; }
  /// Selects `key` of the current dataset over those steps.
  void watchEpisode(const Key& key, const std::string& index, std::int64_t firstRow);

  /// The cursor along an axis. All axes that are the dataset's rows share one, and all others another.
  [[nodiscard]] std::int64_t position(const RowAxis& rows) const;
  void setPosition(const RowAxis& rows, std::int64_t position);
  /// In rows a second; 0 while it is paused. A change counts as a move of the cursor.
  [[nodiscard]] int playbackSpeed() const { return m_playbackSpeed; }
  void setPlaybackSpeed(int speed);
  /// Moves the cursor of the current dataset's rows.
  void setRow(std::int64_t row);
  /// Selects the key in the current dataset, with the cursor on the value at `index`, if one is given.
  void goToValue(const Key& key, const Shape& index);

  /// For any view of tokens that has none of its own.
  [[nodiscard]] const std::string& lastTokenizer() const { return m_lastTokenizer; }
  void setLastTokenizer(std::string path) { m_lastTokenizer = std::move(path); }

  [[nodiscard]] const MarkedRows& marks(int place, Mark mark) const {
    return m_open[static_cast<std::size_t>(place)].marks[static_cast<std::size_t>(mark)];
  }
  void setMarks(int place, Mark mark, MarkedRows rows);

 signals:
  void datasetAdded(int place);
  void datasetRemoved(int place);
  void datasetRefreshed(int place);
  void snapshotOffered(int place);
  void selectionChanged();
  void focusChanged();
  /// `error` is empty if the index fits.
  void indexChecked(const QString& error);
  void cursorMoved();
  void marksChanged();

 private:
  struct Open {
    OpenDatasetPtr dataset;
    int id = 0;
    std::int64_t row = 0;  // numbered as the views number it
    OpenDatasetPtr offered;
    int revision = 0;
    std::array<MarkedRows, 2> marks;
  };
  Open take(int place);
  void keepEpisodeInPlace(const OpenDataset& before, const OpenDataset& after);
  void refocus(bool mayDropIndex);

  ServicePtr m_service;
  std::vector<Open> m_open;
  int m_current = -1;
  int m_nextId = 0;
  Selection m_selection;
  Focus m_focus;
  int m_focusedId = -1;
  int m_playbackSpeed = 0;
  std::int64_t m_looseRow = 0;  // for a focus whose first dimension is not the dataset's rows
  std::string m_episode;
  std::string m_lastTokenizer;
  LatestJob m_describing;
  LatestJob m_choosingRows;
};

}  // namespace tdscope::ui
