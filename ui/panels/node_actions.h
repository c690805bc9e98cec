#pragma once
#include <QAction>

#include <functional>

#include "ui/common/theme.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

/// What every context menu offers for a node: copy its key, copy the Python that loads it, show it in its folder.
class NodeActions final : public QObject {
  Q_OBJECT
 public:
  NodeActions(std::function<Focus()> focus, QObject* parent);

  QAction* const copyKey;
  QAction* const copyPython;
  QAction* const showInFolder;

  [[nodiscard]] QList<QAction*> all() const { return {copyKey, copyPython, showInFolder}; }

 signals:
  void declined(const QString& reason);

 private:
  void copyProgram(const std::string& program);
  void showFolder(const Service& service, const std::string& folder);

  LatestJob m_asking;
};

}  // namespace tdscope::ui
