#include "ui/panels/pinned_pane.h"

#include <QLabel>
#include <QToolButton>
#include <QVBoxLayout>

#include "core/vocabulary/requests/entries.h"
#include "ui/common/controls.h"
#include "ui/common/qt_text.h"
#include "ui/docks/panel.h"
#include "ui/panels/node_actions.h"
#include "ui/panels/view_pane.h"
#include "ui/state/episode_index.h"

namespace tdscope::ui {

PinnedPane::PinnedPane(Workspace& workspace, Pin pin, Panel& panel)
    : QWidget(&panel),
      m_workspace(workspace),
      m_pin(std::move(pin)),
      m_panel(panel),
      m_hold(iconButton("holdPin", "lock", tr("Stay on this dataset when another is selected"), this)),
      m_pane(new ViewPane(workspace, this)) {
  setObjectName("pinnedPane");
  QToolButton* options = iconButton("pinOptions", "options", tr("Show this view's options"), this);
  options->setCheckable(true);
  m_hold->setCheckable(true);
  m_hold->setChecked(m_pin.heldDataset.has_value());
  m_pane->setOptionsShown(false);
  auto* actions = new NodeActions([this] { return m_pane->focus(); }, this);
  m_pane->addActions(actions->all());

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(m_pane);
  panel.setContent(this);
  panel.titleLabel().setObjectName("pinTitle");
  panel.titleLabel().setForegroundRole(QPalette::WindowText);
  panel.closeButton().setObjectName("unpin");
  panel.closeButton().setToolTip(tr("Unpin"));
  for (QToolButton* button : {options, m_hold}) panel.addTitleButton(button);

  connect(actions, &NodeActions::declined, this, &PinnedPane::declined);
  connect(options, &QToolButton::toggled, m_pane, &ViewPane::setOptionsShown);
  connect(m_hold, &QToolButton::clicked, this, [this](bool held) {
    const int place = m_workspace.placeOf(m_dataset.lock());
    m_pin.heldDataset = held && place >= 0 ? std::optional(m_workspace.idOf(place)) : std::nullopt;
    emit pinChanged(m_pin);
    follow();
  });
  connect(m_pane, &ViewPane::optionsChanged, this, [this](const QVariantMap& state) {
    m_pin.options = state;
    m_pin.view = m_pane->kind()->name;
    emit pinChanged(m_pin);
  });
  connect(&workspace, &Workspace::focusChanged, this, &PinnedPane::follow);
  connect(&workspace, &Workspace::datasetRemoved, this, &PinnedPane::follow);
  follow();
}

OpenDatasetPtr PinnedPane::wantedDataset() const {
  const int held = m_pin.heldDataset ? m_workspace.placeOf(*m_pin.heldDataset) : -1;
  OpenDatasetPtr dataset = held >= 0 ? m_workspace.dataset(held) : m_workspace.focus().dataset;
  return dataset && dataset->catalog().find(m_pin.key) != nullptr ? dataset : nullptr;
}

Selection PinnedPane::wantedSelection(const OpenDataset& dataset) const {
  Selection selection{.key = m_pin.key, .index = m_pin.index, .part = m_pin.part};
  if (!m_workspace.episode().empty() && &dataset == m_workspace.focus().dataset.get() && dataset.followsRows(m_pin.key))
    selection.index = withEpisode(m_pin.index, m_workspace.episode(), *dataset.catalog().find(m_pin.key));
  return selection;
}

void PinnedPane::follow() {
  const OpenDatasetPtr dataset = wantedDataset();
  const Selection selection = dataset ? wantedSelection(*dataset) : Selection();
  m_hold->setChecked(m_pin.heldDataset && m_workspace.placeOf(*m_pin.heldDataset) >= 0);
  if (dataset) {
    const QString index = selection.index.empty() ? QString() : " [" + shown(selection.index) + "]";
    m_panel.setTitle(
        (m_workspace.count() > 1 || m_pin.key.empty() ? Focus{dataset, {selection}}.title() : keyText(m_pin.key)) +
        index);
  }
  if (dataset && dataset == m_dataset.lock() && selection == m_selection) return;
  m_dataset = dataset;
  m_selection = selection;
  m_describing.abandon();
  // A newer snapshot or another episode takes over with no blank between, and with the view's zoom.
  const OpenDatasetPtr& showing = m_pane->focus().dataset;
  if (!dataset || !showing || showing->address() != dataset->address()) m_pane->showMessage({});
  emit subjectChanged();
  if (!dataset) return;

  m_describing.start(
      {},
      [dataset, selection](const Job& job) {
        return Focus{dataset, dataset->ask(DescribeRequest{selection}, job)};
      },
      [this](const Focus& focus) { m_pane->present(focus, viewFor(focus.subject, m_pin.view), m_pin.options); },
      [this](const JobFailure& failure) { m_pane->showMessage(sentence(failure.message)); });
}

}  // namespace tdscope::ui
