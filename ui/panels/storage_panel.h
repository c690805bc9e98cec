#pragma once
#include <QGroupBox>
#include <QTimer>

#include "core/vocabulary/requests/storage.h"
#include "ui/state/workspace.h"

class QLabel;
class QPushButton;

namespace tdscope::ui {

class Strip;

/// Where the selected bytes are: which file, which parts of it are holes, and which are in memory now.
class StoragePanel final : public QGroupBox {
  Q_OBJECT
 public:
  StoragePanel(const Workspace& workspace, QWidget* parent);

 private:
  void showFocus();
  void measure();
  void showReport(const StorageReport& report);
  void showResidency(const std::optional<Residency>& residency);
  void act(const QString& label, Paging paging);

  const Workspace& m_workspace;
  QLabel* m_verdict;
  QLabel* m_file;
  QLabel* m_extent;
  QWidget* m_strips;
  Strip* m_onDisk;
  Strip* m_inMemory;
  QLabel* m_onDiskText;
  QLabel* m_inMemoryText;
  QPushButton* m_prefetch;
  QPushButton* m_evict;
  QTimer m_refresh{this};
  LatestJob m_measuring;
  LatestJob m_acting{Lane::Action};
};

}  // namespace tdscope::ui
