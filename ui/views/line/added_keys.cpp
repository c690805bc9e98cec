#include "ui/views/line/added_keys.h"

#include <QMenu>
#include <QToolButton>

#include "core/base/error.h"
#include "core/vocabulary/requests/entries.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/dialogs/key_picker.h"

namespace tdscope::ui {
namespace {

constexpr qsizetype kMostAddedKeys = 7;

QString lastingName(const OpenDataset& dataset) {
  return shown(dataset.path.empty() ? dataset.name : dataset.address());
}

bool hasLine(const OpenDataset& dataset, const Key& key) {
  const CatalogEntry* entry = dataset.catalog().find(key);
  return entry != nullptr && entry->isReadable();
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
  const OpenDatasetPtr& dataset = m_workspace.dataset(place);
  if (!hasLine(*dataset, node.key)) return false;
  const QVariant entry = QVariantList{keyText(node.key), dataset == own.dataset ? "" : lastingName(*dataset)};
  QVariantList all = entries();
  all.removeAll(entry);
  all.append(entry);
  m_options.change(kOption, all.last(std::min(all.size(), kMostAddedKeys)));
  return true;
}

std::vector<AddedKeys::Wanted> AddedKeys::wanted(const Focus& own) const {
  std::vector<Wanted> found;
  for (const QVariant& entry : entries().mid(0, kMostAddedKeys)) {
    const QStringList fields = entry.toStringList();
    OpenDatasetPtr dataset = fields.value(1).isEmpty() ? own.dataset : nullptr;
    for (int place = 0; place < m_workspace.count(); ++place) {
      const OpenDatasetPtr& open = m_workspace.dataset(place);
      if (!dataset && lastingName(*open) == fields.value(1)) dataset = open;
    }
    try {
      const Key key = parseKey(fields.value(0).toStdString());
      if (!dataset || (dataset == own.dataset && key == own.subject.selection.key)) continue;
      if (!hasLine(*dataset, key)) continue;
      Selection selection = own.subject.sameRowsOf(key);
      if (!dataset->followsRows(key)) selection.index.clear();
      if (const auto environment = own.subject.rows.environment;
          environment && dataset->followsRows(key) && dataset->batchSize.size() == 2)
        selection.index = (selection.index.empty() ? ":" : selection.index) + ", " + std::to_string(*environment);
      // A leaf of the same shape is drawn at the same columns.
      const CatalogEntry& leaf = *dataset->catalog().find(key);
      const Shape& shape = own.subject.wholeShape;
      if (leaf.kind == NodeKind::Tensor && leaf.shape.size() > 1 && leaf.shape.size() == shape.size() &&
          withLeading(leaf.shape, 1, {}) == withLeading(shape, 1, {}))
        selection.index = own.subject.selection.index;
      found.push_back({dataset, selection});
    } catch (const Error&) {
      continue;  // a key spoilt by hand costs only its own line
    }
  }
  return found;
}

std::vector<Focus> AddedKeys::describe(const std::vector<Wanted>& keys, const Job& job) {
  std::vector<Focus> found;
  for (const auto& [dataset, selection] : keys) {
    try {
      Subject subject = dataset->ask(DescribeRequest{selection}, job);
      if (subject.readable) found.push_back({dataset, std::move(subject)});
    } catch (const Error&) {
      continue;  // it was saved for a dataset of another shape
    }
  }
  return found;
}

}  // namespace tdscope::ui
