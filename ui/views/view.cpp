#include "ui/views/view.h"

#include <QPagedPaintDevice>
#include <QPainter>
#include <QVBoxLayout>

namespace tdscope::ui {

View::View(Workspace& workspace, QWidget* parent)
    : QWidget(parent), m_workspace(workspace), m_options(new OptionBar(this)) {
  connect(&workspace, &Workspace::cursorMoved, this, [this] {
    if (dataset() && cursorAxis() != nullptr) followCursor();
  });
  connect(m_options, &OptionBar::changed, this, [this](const QString& name) {
    m_isRefreshing = false;
    if (dataset()) optionChanged(name);
  });
}

void View::present(const Focus& focus, const QVariantMap& savedOptions) {
  m_isRefreshing = focus.dataset && dataset() && focus.dataset != dataset() &&
                   focus.subject.selection == subject().selection && focus.dataset->address() == dataset()->address() &&
                   (!focus.dataset->path.empty() || focus.dataset->isShared);
  m_focus = focus;
  m_options->restore(savedOptions);
  setProgress(Progress::Reading);
  reset();
}

std::int64_t View::position() const { return cursorAxis() != nullptr ? m_workspace.position(*cursorAxis()) : 0; }

void View::pickPosition(std::int64_t position) {
  if (cursorAxis() != nullptr) m_workspace.setPosition(*cursorAxis(), position);
}

void View::setProgress(Progress progress) {
  m_progress = progress;
  emit progressed();
}

Exportable View::exportable() const { return exportableOf({}, reproduceValues(*dataset(), subject().selection)); }

Exportable View::exportableOf(std::function<Sheet(const Job&)> sheet, Reproduction reproduction) const {
  return {dataset(), m_focus.title(), std::move(sheet), std::move(reproduction)};
}

Selection View::selectionAtCursor() const {
  Selection selection = subject().selection;
  if (const RowAxis* rows = cursorAxis(); rows != nullptr && rows->linked) {
    const Index index = parseIndex(selection.index);
    const IndexItem row = rows->rowAt(position());
    const bool startsWithRows = !index.empty() && std::holds_alternative<Slice>(index.front());
    Index picked = startsWithRows ? withFirstItem(index, row) : index;
    if (!startsWithRows) picked.insert(picked.begin(), row);
    selection.index = formatIndex(picked);
  }
  return selection;
}

QImage View::toImage() { return m_content->grab().toImage(); }

void View::print(QPagedPaintDevice& page) {
  QPainter painter(&page);
  m_content->render(&painter);
}

OnFailure View::reportFailure() {
  return [this](const JobFailure& failure) { emit failed(failure); };
}

OnFailure View::blameOptions(std::function<void()> clear) {
  return [this, clear = std::move(clear)](const JobFailure& failure) {
    if (failure.disconnected) return emit failed(failure);
    clear();
    emit remarked(sentence(failure.message));
    setProgress(Progress::Complete);
  };
}

void View::setContent(QWidget* content, const QString& accessibleName) {
  m_content = content;
  content->setAccessibleName(accessibleName);
  content->setFocusPolicy(Qt::StrongFocus);
  setFocusProxy(content);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(m_options);
  layout->addWidget(content, 1);
}

const std::vector<const ViewKind*>& allViews() {
  static const std::vector views{&kOverviewView, &kRecordView,  &kTableView,     &kLineView,
                                 &kImageView,    &kHeatmapView, &kHistogramView, &kScatterView,
                                 &kChannelsView, &kTokensView,  &kTextView,      &kAttributesView};
  return views;
}

const ViewKind& viewFor(const Subject& subject, const QString& wanted) {
  return **std::ranges::max_element(allViews(), {}, [&](const ViewKind* kind) {
    const int score = kind->score(subject);
    return score > 0 && wanted == kind->name ? std::numeric_limits<int>::max() : score;
  });
}

}  // namespace tdscope::ui
