#pragma once
#include <QWidget>

#include <vector>

#include "ui/common/theme.h"

namespace tdscope::ui {

/// A run of bytes from left to right, each stretch as strongly coloured as it is full.
class Strip final : public QWidget {
  Q_OBJECT
 public:
  Strip(const QString& objectName, Tone tone, QWidget* parent);

  [[nodiscard]] const std::vector<float>& fractions() const { return m_fractions; }
  void setFractions(std::vector<float> fractions);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Tone m_tone;
  std::vector<float> m_fractions;
};

}  // namespace tdscope::ui
