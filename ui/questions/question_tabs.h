#pragma once
#include <QTabWidget>

#include "ui/state/arrangement.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

class QuestionPage;
class ViewArea;

/// In the order of their tabs.
enum class Question : std::uint8_t { Problems = 1, Find, Episodes, Compare };

/// What lies below the views: the selection's details, and the questions one can ask of a dataset.
class QuestionTabs final : public QTabWidget {
 public:
  QuestionTabs(Workspace& workspace, Arrangement& arrangement, ViewArea& views, QWidget* parent);

  void turnTo(Question question);

 private:
  void addDetails(Workspace& workspace);
  void beginPage();

  std::function<void()> m_onceFocused;
};

}  // namespace tdscope::ui
