#pragma once
#include <QWidget>

#include <vector>

class QGridLayout;
class QLabel;

namespace tdscope::ui {

/// Captions with their values, filled down one column and then the next.
class FactGrid final : public QWidget {
 public:
  struct Fact {
    QString name;  ///< The object name of the value's label.
    QString caption;
    QString value;
    bool alarming = false;
  };

  FactGrid(int rowCount, QWidget* parent);
  void setFacts(const std::vector<Fact>& facts);

 private:
  int m_rowCount;
  QGridLayout* m_layout;
  std::vector<std::pair<QLabel*, QLabel*>> m_labels;
};

}  // namespace tdscope::ui
