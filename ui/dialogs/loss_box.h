#pragma once
#include <QWidget>

#include <functional>

class QCheckBox;

namespace tdscope::ui {

class Notice;

/// The data that a write would lose, beside the box that allows it. It is hidden while there is none.
class LossBox final : public QWidget {
  Q_OBJECT
 public:
  explicit LossBox(QWidget* parent);

  /// `lines` are as listLosses() gives them. What was allowed was another list, so a new one clears the box.
  void setLosses(const QStringList& lines);
  [[nodiscard]] bool isAllowed() const;
  [[nodiscard]] bool stopsTheWrite() const { return !m_lines.isEmpty() && !isAllowed(); }

 signals:
  void changed();

 private:
  Notice* m_list;
  QCheckBox* m_allow;
  QStringList m_lines;
};

/// For a write that was refused. It opens a dialog and returns at once. `again` is called if the user allows the loss.
void askToAllowLoss(QWidget* parent, const QStringList& lines, std::function<void()> again);

}  // namespace tdscope::ui
