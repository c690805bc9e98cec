#pragma once
#include <qcustomplot.h>

#include "ui/episodes/episode_book.h"

namespace tdscope::ui {

/// Each episode's return, oldest first: with many, the mean of a few within a band from their lowest to their highest.
/// The wheel zooms, a double click fits, and a click asks for the episode there.
class ReturnCurve final : public QCustomPlot {
 public:
  /// `episodes` must outlive it.
  ReturnCurve(const QString& objectName, EpisodeBook& episodes, QWidget* parent);

 protected:
  void changeEvent(QEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  [[nodiscard]] QCPRange extent() const;
  void fetch();
  void take(const std::vector<ReturnSpan>& spans);
  void restyle();

  EpisodeBook& m_episodes;
  QCPGraph* m_mean;
  QCPGraph* m_low;
  QCPGraph* m_high;
  bool m_isZoomed = false;
  QPoint m_pressedAt;
  LatestJob m_job;
};

}  // namespace tdscope::ui
