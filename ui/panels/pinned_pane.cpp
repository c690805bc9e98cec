#include "ui/panels/pinned_pane.h"

#include <QToolButton>
#include <QVBoxLayout>

#include "core/vocabulary/requests/entries.h"
#include "ui/common/controls.h"
#include "ui/common/elided_label.h"
#include "ui/common/qt_text.h"
#include "ui/panels/node_actions.h"
#include "ui/panels/view_pane.h"

namespace tdscope::ui {

PinnedPane::PinnedPane(Workspace& workspace, Pin pin, QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_pin(std::move(pin)),
      m_title(new ElidedLabel("pinTitle", this)),
      m_hold(iconButton("holdPin", "lock", tr("Stay on this dataset when another is selected"), this)),
      m_pane(new ViewPane(workspace, this)) {
  setObjectName("pinnedPane");
  QToolButton* options = iconButton("pinOptions", "options", tr("Show this view's options"), this);
  QToolButton* unpin = iconButton("unpin", "close", tr("Unpin"), this);
  options->setCheckable(true);
  m_hold->setCheckable(true);
  m_hold->setChecked(m_pin.heldDataset.has_value());
  m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  m_pane->setOptionsShown(false);
  auto* actions = new NodeActions([this] { return m_pane->focus(); }, this);
  m_pane->addActions(actions->all());

  auto* head = new QHBoxLayout;
  head->addWidget(m_title, 1);
  for (QToolButton* button : {options, m_hold, unpin}) head->addWidget(button);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addLayout(head);
  layout->addWidget(m_pane, 1);

  connect(actions, &NodeActions::declined, this, &PinnedPane::declined);
  connect(options, &QToolButton::toggled, m_pane, &ViewPane::setOptionsShown);
  connect(unpin, &QToolButton::clicked, this, &PinnedPane::unpinned);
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
  hide();
  follow();
}

OpenDatasetPtr PinnedPane::wantedDataset() const {
  const int held = m_pin.heldDataset ? m_workspace.placeOf(*m_pin.heldDataset) : -1;
  OpenDatasetPtr dataset = held >= 0 ? m_workspace.dataset(held) : m_workspace.focus().dataset;
  return dataset && dataset->catalog().find(m_pin.key) != nullptr ? dataset : nullptr;
}

void PinnedPane::follow() {
  const OpenDatasetPtr dataset = wantedDataset();
  const Selection& rows = m_workspace.selection();
  const Selection selection{m_pin.key, m_pin.index, rows.filledOnly, rows.oldestFirst, m_pin.part};
  m_hold->setChecked(m_pin.heldDataset && m_workspace.placeOf(*m_pin.heldDataset) >= 0);
  if (dataset && dataset == m_dataset.lock() && selection == m_selection) return;
  m_dataset = dataset;
  m_selection = selection;
  m_describing.abandon();
  m_pane->showMessage({});
  setVisible(dataset != nullptr);
  emit visibilityChanged();
  if (!dataset) return;
  const QString index = m_pin.index.empty() ? QString() : " [" + shown(m_pin.index) + "]";
  m_title->setText(Focus{dataset, {selection}}.title() + index);
  m_describing.start(
      {},
      [dataset, selection](const Job& job) {
        return Focus{dataset, dataset->ask(DescribeRequest{selection}, job)};
      },
      [this](const Focus& focus) { m_pane->present(focus, viewFor(focus.subject, m_pin.view), m_pin.options); },
      [this](const JobFailure& failure) { m_pane->showMessage(sentence(failure.message)); });
}

}  // namespace tdscope::ui
