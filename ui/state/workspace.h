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
  /// Of the one that the program which started this window has lent it; -1 if there is none.
  [[nodiscard]] int placeOfLent() const;
  /// Its name, after its host and as many of its parent folders as tell it from the others there: "gpu7:run_2/buffer".
  [[nodiscard]] QString nameOf(const OpenDataset& dataset) const;

  /// Selects `key` in it. One that is open under the same path already is replaced, and keeps its id and its cursor.
  void add(OpenDatasetPtr dataset, const Key& key = {});
  /// Puts a newer snapshot in place of a dataset. The views keep the old one until the new is described.
  void refresh(int place, OpenDatasetPtr dataset);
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
  /// Filled rows only and oldest first, or else all rows as they are stored.
  void setFollowsRowModel(bool follows);
  void setComplexPart(ComplexPart part);

  /// The cursor along an axis. All axes that are the dataset's rows share one, and all others another.
  [[nodiscard]] std::int64_t position(const RowAxis& rows) const;
  void setPosition(const RowAxis& rows, std::int64_t position);
  /// In rows a second; 0 while it is paused. A change counts as a move of the cursor.
  [[nodiscard]] int playbackSpeed() const { return m_playbackSpeed; }
  void setPlaybackSpeed(int speed);
  /// Moves the cursor of the current dataset's rows.
  void setStoredRow(std::int64_t row);
  /// Selects the key in the current dataset, with the cursor on the value that is stored at `index`, if one is given.
  void goToValue(const Key& key, const Shape& index);

  /// Rows of the current dataset, as they are stored.
  [[nodiscard]] const std::vector<std::int64_t>& marks(Mark mark) const {
    return m_marks[static_cast<std::size_t>(mark)];
  }
  void setMarks(Mark mark, std::vector<std::int64_t> rows);

 signals:
  void datasetAdded(int place);
  void datasetRemoved(int place);
  void datasetRefreshed(int place);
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
  };
  Open take(int place);
  void refocus(bool mayDropIndex);

  ServicePtr m_service;
  std::vector<Open> m_open;
  int m_current = -1;
  int m_nextId = 0;
  Selection m_selection{.filledOnly = true, .oldestFirst = true};
  Focus m_focus;
  int m_focusedId = -1;
  int m_playbackSpeed = 0;
  std::int64_t m_looseRow = 0;  // for a focus whose first dimension is not the dataset's rows
  std::array<std::vector<std::int64_t>, 2> m_marks;
  LatestJob m_describing;
};

}  // namespace tdscope::ui
