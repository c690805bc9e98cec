#include "ui/panels/fact_grid.h"

#include <QGridLayout>

#include "ui/common/elided_label.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

FactGrid::FactGrid(int rowCount, QWidget* parent)
    : QWidget(parent), m_rowCount(rowCount), m_layout(new QGridLayout(this)) {
  m_layout->setContentsMargins({});
  m_layout->setHorizontalSpacing(10);
  m_layout->setVerticalSpacing(6);
  for (int row = 0; row < rowCount; ++row) m_layout->setRowMinimumHeight(row, fontMetrics().height());
}

void FactGrid::setFacts(const std::vector<Fact>& facts) {
  while (m_labels.size() < facts.size()) {
    const int place = static_cast<int>(m_labels.size());
    const auto& [caption, value] = m_labels.emplace_back(mutedLabel({}, this), new ElidedLabel({}, this));
    m_layout->addWidget(caption, place % m_rowCount, place / m_rowCount * 2);
    m_layout->addWidget(value, place % m_rowCount, place / m_rowCount * 2 + 1);
  }
  for (std::size_t i = 0; i < m_labels.size(); ++i) {
    const Fact fact = i < facts.size() ? facts[i] : Fact();
    const auto& [caption, value] = m_labels[i];
    caption->setText(fact.caption);
    value->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 8);
    value->setObjectName(fact.name);
    value->setText(fact.value);
    QPalette ink;
    if (fact.alarming) ink.setColor(QPalette::WindowText, toneColour(Tone::Bad));
    value->setPalette(ink);
    caption->setVisible(i < facts.size());
    value->setVisible(i < facts.size());
    // The last column of values takes the spare room.
    if (const int place = static_cast<int>(i); place % m_rowCount == 0)
      m_layout->setColumnStretch(place / m_rowCount * 2 + 1,
                                 i < facts.size() && i + static_cast<std::size_t>(m_rowCount) >= facts.size() ? 1 : 0);
  }
}

}  // namespace tdscope::ui
