#include "ui/remote/folder_browser.h"

#include <QDialog>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>
#include <QTreeWidget>
#include <QVBoxLayout>

#include "ui/common/controls.h"
#include "ui/common/notice.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

FolderBrowser::FolderBrowser(QWidget* parent)
    : QWidget(parent),
      m_path(new QLineEdit(this)),
      m_entries(new QTreeWidget(this)),
      m_notice(new Notice("browseNotice", this)) {
  QToolButton* up = iconButton("parentFolder", "up", tr("Go to the parent folder"), this);
  m_path->setObjectName("remotePath");
  m_path->setAccessibleName(tr("Path"));
  m_entries->setObjectName("remoteEntries");
  m_entries->setAccessibleName(tr("Folders and files"));
  m_entries->setHeaderLabels({tr("Name"), tr("Kind"), tr("Size")});
  m_entries->headerItem()->setTextAlignment(2, Qt::AlignRight | Qt::AlignVCenter);
  m_entries->setRootIsDecorated(false);
  m_entries->setUniformRowHeights(true);
  m_entries->header()->setStretchLastSection(false);
  m_entries->header()->setSectionResizeMode(0, QHeaderView::Stretch);

  auto* top = new QHBoxLayout;
  top->addWidget(up);
  top->addWidget(m_path, 1);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addLayout(top);
  layout->addWidget(m_entries, 1);
  layout->addWidget(m_notice);

  connect(up, &QToolButton::clicked, this, [this] { goTo(folder().empty() ? "." : folder() + "/.."); });
  connect(m_path, &QLineEdit::returnPressed, this, [this] { goTo(withinRemoteHome(toPath(m_path->text()))); });
  connect(m_entries, &QTreeWidget::itemSelectionChanged, this, [this] { m_path->setText(fromPath(folder())); });
  connect(m_entries, &QTreeWidget::activated, this, [this](const QModelIndex& index) {
    const FolderEntry& entry = m_listing.entries.at(static_cast<std::size_t>(index.row()));
    if (entry.isFolder && !entry.isDataset) return goTo(pathOf(index.row()));
    m_entries->setCurrentIndex(index);  // Return may come before anything is selected
    emit activated();
  });
  setFocusProxy(m_entries);
  setEnabled(false);
}

FolderBrowser::~FolderBrowser() { browse(nullptr, {}); }

void FolderBrowser::browse(ServicePtr service, const std::string& path) {
  m_job.abandon();
  if (m_service) GuiScheduler::instance().dispose(std::move(m_service));
  m_service = std::move(service);
  showListing({});
  setEnabled(m_service != nullptr);
  if (m_service) goTo(path);
}

void FolderBrowser::goTo(const std::string& path) {
  m_job.start(
      tr("Listing"), [service = m_service, path](const Job& job) { return service->ask(BrowseRequest{path}, job); },
      [this](FolderListing listing) { showListing(std::move(listing)); },
      [this, path](const JobFailure& failure) {
        // A folder of an earlier visit may be gone.
        if (folder().empty() && path != ".") return goTo(".");
        m_notice->showMessage(Tone::Bad, failure.message);
      });
}

void FolderBrowser::showListing(FolderListing listing) {
  m_entries->clear();
  m_listing = std::move(listing);
  std::ranges::stable_partition(m_listing.entries,
                                [](const FolderEntry& entry) { return entry.isFolder || entry.isDataset; });
  m_path->setText(fromPath(folder()));
  QList<QTreeWidgetItem*> items;
  for (const FolderEntry& entry : m_listing.entries) {
    const QString kind = entry.isDataset ? tr("dataset") : (entry.isFolder ? tr("folder") : tr("file"));
    QTreeWidgetItem* item = items.emplace_back(
        new QTreeWidgetItem({shown(entry.name), kind, entry.isFolder ? QString() : bytesText(entry.byteSize)}));
    item->setIcon(0, entry.isDataset ? themedIcon("dataset", Tone::Info)
                                     : themedIcon(entry.isFolder ? "open" : "value", Tone::Neutral));
    item->setTextAlignment(2, Qt::AlignRight | Qt::AlignVCenter);
  }
  m_entries->addTopLevelItems(items);
  QString remark = m_listing.isDataset ? tr("This folder is a dataset.") : QString();
  if (m_listing.isCut)
    remark = tr("These are the first %1 entries; type the path of any other.").arg(countText(items.size()));
  m_notice->showMessage(Tone::Info, remark);
}

std::string FolderBrowser::pathOf(int row) const {
  return (folder() == "/" ? "" : folder()) + "/" + m_listing.entries.at(static_cast<std::size_t>(row)).name;
}

std::string FolderBrowser::chosen() const {
  if (m_path->text() != fromPath(folder())) return withinRemoteHome(toPath(m_path->text()));
  const QModelIndexList rows = m_entries->selectionModel()->selectedRows();
  return rows.isEmpty() ? folder() : pathOf(rows[0].row());
}

void askForRemoteFolder(QWidget* parent, const ServicePtr& service, const std::string& start,
                        std::function<void(const std::string&)> chosen) {
  auto* dialog = new QDialog(parent);
  dialog->setObjectName("remoteFolderDialog");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(
      QDialog::tr("Choose the folder on %1 to put it in").arg(shown(service->remote()->host.label())));
  dialog->resize(640, 440);
  auto* browser = new FolderBrowser(dialog);
  auto* layout = new QVBoxLayout(dialog);
  layout->addWidget(browser);
  layout->addWidget(makeBrowserButtons(*dialog, QDialog::tr("Choose")));
  QObject::connect(dialog, &QDialog::accepted, parent, [browser, take = std::move(chosen)] {
    if (!browser->chosen().empty()) take(browser->chosen());
  });
  browser->browse(service, start);
  dialog->open();
}

QWidget* makeBrowserButtons(QDialog& dialog, const QString& verb) {
  // Not a QDialogButtonBox, which would make one the default: Return belongs to the path and the list.
  auto* bar = new QWidget(&dialog);
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins({});
  row->addStretch();
  const auto add = [&](const char* name, const QString& text, void (QDialog::*finish)()) {
    auto* button = new QPushButton(text, bar);
    button->setObjectName(name);
    button->setAutoDefault(false);
    QObject::connect(button, &QPushButton::clicked, &dialog, finish);
    row->addWidget(button);
  };
  add("acceptRemote", verb, &QDialog::accept);
  add("cancelRemote", QDialog::tr("Cancel"), &QDialog::reject);
  return bar;
}

}  // namespace tdscope::ui
