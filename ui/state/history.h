#pragma once
#include <QObject>

#include "ui/state/workspace.h"

namespace tdscope::ui {

/// The nodes visited, each with the index it last had, for going back and forward.
class History final : public QObject {
  Q_OBJECT
 public:
  explicit History(Workspace& workspace);

  /// `steps` is negative for back.
  [[nodiscard]] bool canGo(int steps) const { return m_at + steps >= 0 && m_at + steps < std::ssize(m_visits); }
  void go(int steps);

 signals:
  void changed();

 private:
  struct Visit {
    NodeRef node;
    std::string index;
  };
  void record(const Selection& selection);
  void forgetClosed();

  Workspace& m_workspace;
  std::vector<Visit> m_visits;
  std::ptrdiff_t m_at = -1;
};

}  // namespace tdscope::ui
