#pragma once
#include <QObject>

#include <map>
#include <optional>

#include "core/query/subject.h"
#include "ui/jobs/latest_job.h"
#include "ui/state/outline.h"

namespace tdscope::ui {

/// What the views and panels show. `dataset` is null while nothing is selected.
struct Focus {
  DatasetPtr dataset;
  Subject subject;

  /// "buffer / next / reward"
  [[nodiscard]] QString title() const;
};

/// The open datasets, the selection, the index and the row cursor. Widgets observe this, and never call each other.
/// Datasets are named by their place in the list.
class Workspace final : public QObject {
  Q_OBJECT
 public:
  using QObject::QObject;
  ~Workspace() override;

  [[nodiscard]] int count() const { return static_cast<int>(m_open.size()); }
  [[nodiscard]] const OutlinePtr& outline(int place) const { return m_open[static_cast<std::size_t>(place)].outline; }
  /// Selects `key` in it. One that is open under the same path already is replaced, and keeps its cursor and views.
  void add(OutlinePtr outline, const Key& key = {});
  void close(int place);

  /// -1 while nothing is open.
  [[nodiscard]] int current() const { return m_current; }
  /// As asked for. focus() follows once it has been looked at.
  [[nodiscard]] const Selection& selection() const { return m_selection; }
  [[nodiscard]] const Focus& focus() const { return m_focus; }
  /// Keeps the index where it fits the new node too.
  void select(int place, const Key& key);
  /// One that does not fit gives indexChecked() with the reason, and leaves the focus as it is.
  void setIndex(const std::string& index);
  void setFilledOnly(bool filledOnly);

  /// Along the first dimension of the focus. Where that is the dataset's rows, all its keys share one cursor.
  [[nodiscard]] std::int64_t position() const;
  void setPosition(std::int64_t position);

  /// The view last chosen for the selected key; empty if none was.
  [[nodiscard]] QString chosenView() const;
  void chooseView(const QString& name);

 signals:
  void datasetAdded(int place);
  void datasetRemoved(int place);
  void selectionChanged();
  void focusChanged();
  /// `error` is empty if the index fits.
  void indexChecked(const QString& error);
  void positionChanged(std::int64_t position);
  void viewChosen();

 private:
  struct Open {
    OutlinePtr outline;
    std::int64_t row = 0;
    std::map<Key, QString> views;
  };
  Open take(int place);
  void refocus(bool mayDropIndex);

  std::vector<Open> m_open;
  int m_current = -1;
  Selection m_selection{.filledOnly = true};
  Focus m_focus;
  std::int64_t m_looseRow = 0;  // for a focus whose first dimension is not the dataset's rows
  LatestJob m_describing;
};

}  // namespace tdscope::ui
