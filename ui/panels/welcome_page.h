#pragma once
#include <QWidget>

#include "ui/state/settings.h"

class QLabel;
class QListWidget;

namespace tdscope::ui {

/// What the window shows with nothing open: a drop target that offers Open, recent datasets and the sample.
class WelcomePage final : public QWidget {
  Q_OBJECT
 public:
  WelcomePage(const Settings& settings, QWidget* parent);

 signals:
  void browseRequested();
  void remoteRequested();
  void sampleRequested();
  void pathChosen(const std::string& path);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void showRecent();

  const Settings& m_settings;
  QLabel* m_recentCaption;
  QListWidget* m_recent;
};

}  // namespace tdscope::ui
