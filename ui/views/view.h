#pragma once
#include <QWidget>

#include "ui/common/export_button.h"
#include "ui/state/workspace.h"
#include "ui/views/option_bar.h"

class QPagedPaintDevice;

namespace tdscope::ui {

enum class Progress : std::uint8_t {
  Reading,  ///< Nothing is drawn yet.
  Partial,  ///< What is drawn will be refined.
  Lossy,    ///< Its pictures were compressed to cross a link. Exact ones follow, once the cursor rests.
  Complete,
};

/// One way of looking at a focus. It asks the service for plain results, on a worker, and draws only those.
class View : public QWidget {
  Q_OBJECT
 public:
  View(Workspace& workspace, QWidget* parent);

  /// An empty focus stops the view's work and lets go of the dataset.
  void present(const Focus& focus, const QVariantMap& savedOptions);
  [[nodiscard]] OptionBar& options() const { return *m_options; }
  [[nodiscard]] Progress progress() const { return m_progress; }

  /// The rows that the cursor runs along; null if it means nothing for what is shown now.
  [[nodiscard]] virtual const RowAxis* cursorAxis() const { return nullptr; }
  /// Offers another key to draw with this one. Returns whether it was taken.
  virtual bool addKey(const NodeRef& /*node*/) { return false; }
  /// Shows the element that Find has landed on, in the row at the cursor.
  virtual void pointAt(const FoundValue& /*value*/) {}
  /// By default, no table, and the lines that give the values.
  [[nodiscard]] virtual Exportable exportable() const;
  [[nodiscard]] virtual QImage toImage();
  /// Fills a page whose resolution is the screen's.
  virtual void print(QPagedPaintDevice& page);

 signals:
  /// A line about what is drawn, or what is under the pointer.
  void remarked(const QString& text);
  void failed(const tdscope::ui::JobFailure& failure);
  void keyPicked(const tdscope::Key& key);
  void cursorUseChanged();
  /// After each new picture, too.
  void progressed();

 protected:
  /// Forget the old focus, and start on the new one if there is one.
  virtual void reset() = 0;
  virtual void optionChanged(const QString& /*name*/) { reset(); }
  virtual void followCursor() {}

  [[nodiscard]] Workspace& workspace() const { return m_workspace; }
  [[nodiscard]] const OpenDatasetPtr& dataset() const { return m_focus.dataset; }
  [[nodiscard]] const Subject& subject() const { return m_focus.subject; }
  /// True if the focus is a newer snapshot of what was shown before, so that the zoom should stay.
  [[nodiscard]] bool isRefreshing() const { return m_isRefreshing; }
  /// Along cursorAxis(); 0 if there is none.
  [[nodiscard]] std::int64_t position() const;
  void pickPosition(std::int64_t position);
  void setProgress(Progress progress);
  [[nodiscard]] Exportable exportableOf(std::function<Sheet(const Job&)> sheet, Reproduction reproduction) const;
  /// Of the row at the cursor, or the view's own if it has no cursor.
  [[nodiscard]] Selection selectionAtCursor() const;
  [[nodiscard]] OnFailure reportFailure();
  /// For a failure that may be the fault of what the user typed. The view stays, so that this can be put right.
  [[nodiscard]] OnFailure blameOptions(std::function<void()> clear);
  /// Makes `content` fill the view, below the options.
  void setContent(QWidget* content, const QString& accessibleName);

  /// Asks about the view's dataset, and hands `take` each draft and then the answer, saying whether it is a draft.
  template <typename Request, typename Take>
  void askWithDrafts(LatestJob& latest, const QString& label, const Request& request, Take take) {
    latest.askWithDrafts(label, dataset(), request, std::move(take), reportFailure());
  }

 private:
  Workspace& m_workspace;
  OptionBar* m_options;
  QWidget* m_content = nullptr;
  Focus m_focus;
  Progress m_progress = Progress::Reading;
  bool m_isRefreshing = false;
};

/// A new view is a file that defines such a constant, and a line in allViews().
struct ViewKind {
  const char* name;
  const char* title;
  /// 0 if it cannot show the subject. Unless the user has chosen, the highest score is shown.
  int (*score)(const Subject& subject);
  View* (*make)(Workspace& workspace, QWidget* parent);
};

template <typename Kind>
View* makeView(Workspace& workspace, QWidget* parent) {
  return new Kind(workspace, parent);
}

extern const ViewKind kOverviewView;
extern const ViewKind kRecordView;
extern const ViewKind kTokensView;
extern const ViewKind kTableView;
extern const ViewKind kLineView;
extern const ViewKind kImageView;
extern const ViewKind kHeatmapView;
extern const ViewKind kHistogramView;
extern const ViewKind kScatterView;
extern const ViewKind kChannelsView;
extern const ViewKind kTextView;
extern const ViewKind kAttributesView;

/// In the order of their tabs.
[[nodiscard]] const std::vector<const ViewKind*>& allViews();
/// The one named `wanted` if it can show the subject, else the one that suits it best.
[[nodiscard]] const ViewKind& viewFor(const Subject& subject, const QString& wanted);

}  // namespace tdscope::ui
