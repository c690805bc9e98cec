#pragma once
#include <QStackedWidget>

#include <map>

#include "ui/questions/dataset_page.h"

namespace tdscope::ui {

/// A page for each open dataset, of which the current one's is shown. Pages are made when first needed.
class PageStack final : public QStackedWidget {
 public:
  using Make = std::function<DatasetPage*(int id)>;

  /// With `isShared`, one page serves all datasets, and has the id DatasetPage::kCurrent.
  PageStack(Workspace& workspace, Make make, QWidget* parent, bool isShared = false);

  /// Null while nothing is open.
  DatasetPage* current();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void dropClosed();

  Workspace& m_workspace;
  Make m_make;
  bool m_isShared;
  std::map<int, DatasetPage*> m_pages;
};

}  // namespace tdscope::ui
