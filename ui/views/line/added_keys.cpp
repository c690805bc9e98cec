#include "ui/views/line/added_keys.h"

#include <QMenu>
#include <QToolButton>

#include "core/base/error.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/dialogs/key_picker.h"

namespace tdscope::ui {
namespace {

constexpr qsizetype kMostAddedKeys = 7;

QString lastingName(const Dataset& dataset) { return shown(dataset.path.empty() ? dataset.name : dataset.path); }

std::optional<Focus> lineFocus(const Focus& own, const DatasetPtr& dataset, const Key& key) {
  Selection selection = own.subject.sameRowsOf(key);
  if (!followsRows(*dataset, key)) selection.index.clear();
  const Node* node = dataset->root.find(key);
  if (node == nullptr || node->values() == nullptr) return std::nullopt;
  Focus focus{dataset, describe(*dataset, selection)};
  return focus.subject.readable ? std::optional(std::move(focus)) : std::nullopt;
}

}  // namespace

AddedKeys::AddedKeys(Workspace& workspace, OptionBar& options)
    : QObject(&options), m_workspace(workspace), m_options(options) {
  auto* button = new QToolButton(&options);
  button->setObjectName("addKey");
  button->setText(tr("Keys"));
  button->setIcon(themedIcon("add"));
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  button->setToolTip(tr("Add or remove keys. You can also drag one from the tree."));
  button->setPopupMode(QToolButton::InstantPopup);
  auto* menu = new QMenu(button);
  button->setMenu(menu);
  options.addWidget(button);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    menu->addAction(tr("Add a key…"), this, [this] {
      auto* picker = new KeyPicker(m_workspace, tr("Add a key to the plot"), m_options.window());
      connect(picker, &KeyPicker::chosen, this, &AddedKeys::picked);
      picker->open();
    });
    for (const QVariant& entry : entries()) {
      const QString title = withLiteralAmpersands(entry.toStringList().join(" ").trimmed());
      menu->addAction(tr("Remove %1").arg(title), this, [this, entry] {
        QVariantList rest = entries();
        rest.removeAll(entry);
        m_options.change(kOption, rest);
      });
    }
  });
}

bool AddedKeys::add(const Focus& own, const NodeRef& node) {
  const int place = m_workspace.placeOf(node.dataset);
  if (place < 0) return false;
  const DatasetPtr& dataset = m_workspace.outline(place)->dataset;
  if (!lineFocus(own, dataset, node.key)) return false;
  const QVariant entry = QVariantList{keyText(node.key), dataset == own.dataset ? "" : lastingName(*dataset)};
  QVariantList all = entries();
  all.removeAll(entry);
  all.append(entry);
  m_options.change(kOption, all.last(std::min(all.size(), kMostAddedKeys)));
  return true;
}

std::vector<Focus> AddedKeys::resolve(const Focus& own) const {
  std::vector<Focus> found;
  for (const QVariant& entry : entries().mid(0, kMostAddedKeys)) {
    const QStringList fields = entry.toStringList();
    DatasetPtr dataset = fields.value(1).isEmpty() ? own.dataset : nullptr;
    for (int place = 0; place < m_workspace.count(); ++place) {
      const DatasetPtr& open = m_workspace.outline(place)->dataset;
      if (!dataset && lastingName(*open) == fields.value(1)) dataset = open;
    }
    try {
      const Key key = parseKey(fields.value(0).toStdString());
      if (!dataset || (dataset == own.dataset && key == own.subject.selection.key)) continue;
      if (auto focus = lineFocus(own, dataset, key)) found.push_back(std::move(*focus));
    } catch (const Error&) {
      continue;  // it was saved for a dataset of another shape
    }
  }
  return found;
}

}  // namespace tdscope::ui
