#include "ui/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QSvgRenderer>

#include <array>

namespace tdscope::ui {
namespace {

struct Shades {
  QRgb onLight;
  QRgb onDark;

  [[nodiscard]] QColor current() const {
    const QPalette palette = QApplication::palette();
    return palette.base().color().lightness() < palette.text().color().lightness() ? onDark : onLight;
  }
};

QPalette paletteOf(QColor window, QColor base, QColor button, QColor text, QColor highlight) {
  QPalette palette(button, window);
  palette.setColor(QPalette::Base, base);
  palette.setColor(QPalette::AlternateBase, QColor((base.red() + window.red()) / 2, (base.green() + window.green()) / 2,
                                                   (base.blue() + window.blue()) / 2));
  palette.setColor(QPalette::ToolTipBase, base);
  palette.setColor(QPalette::Highlight, highlight);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::PlaceholderText, withAlpha(text, 0.62F));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, withAlpha(text, 0.35F));
  }
  return palette;
}

class TintedIconEngine final : public QIconEngine {
 public:
  TintedIconEngine(QString name, std::optional<Tone> tone) : m_name(std::move(name)), m_tone(tone) {}

  [[nodiscard]] QIconEngine* clone() const override { return new TintedIconEngine(m_name, m_tone); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
    painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QPalette palette = QApplication::palette();
    QColor colour = m_tone ? toneColour(*m_tone) : palette.text().color();
    if (mode == QIcon::Selected) colour = palette.highlightedText().color();
    const QString key = QStringLiteral("%1 %2 %3 %4").arg(m_name, colour.name()).arg(size.width()).arg(mode);
    QPixmap result;
    if (size.isEmpty() || QPixmapCache::find(key, &result)) return result;
    QFile file(":/icons/" + m_name + ".svg");
    if (!file.open(QIODevice::ReadOnly)) return result;
    result = QPixmap(size);
    result.fill(Qt::transparent);
    QPainter painter(&result);
    painter.setOpacity(mode == QIcon::Disabled ? 0.35 : 1);
    QSvgRenderer(file.readAll().replace("currentColor", colour.name().toLatin1())).render(&painter);
    painter.end();
    QPixmapCache::insert(key, result);
    return result;
  }

 private:
  QString m_name;
  std::optional<Tone> m_tone;
};

}  // namespace

void applyTheme(const QString& name) {
  if (name == "light") {
    QApplication::setPalette(paletteOf(0xF3F4F7, 0xFFFFFF, 0xFAFBFC, 0x1D2330, 0x2F6FDE));
  } else if (name == "dark") {
    QApplication::setPalette(paletteOf(0x262A33, 0x1A1D24, 0x323743, 0xE3E6EC, 0x3568C4));
  } else {
    QApplication::setPalette(QPalette());  // sets no role, so the platform's apply
  }
}

QColor toneColour(Tone tone) {
  constexpr std::array<Shades, 5> kTones{
      {{0x12804A, 0x54D6A0}, {0xA85B00, 0xF5B455}, {0xC9252D, 0xFF7B80}, {0x2563C9, 0x74AEFF}, {0x636B7A, 0x9AA3B2}}};
  return kTones[static_cast<std::size_t>(tone)].current();
}

QColor seriesColour(std::int64_t series) {
  constexpr std::array<Shades, 8> kSeries{{{0x1F6FD6, 0x6CB2FF},
                                           {0xD9700A, 0xFFAE57},
                                           {0x0E9463, 0x54D6A0},
                                           {0x8A4FD3, 0xC49BFF},
                                           {0x0C8FA3, 0x5CD9E8},
                                           {0xB8378F, 0xF58FD2},
                                           {0x857A00, 0xDCD35E},
                                           {0x5A6475, 0xB4BDCC}}};
  const QColor colour = kSeries[static_cast<std::size_t>(series) % kSeries.size()].current();
  if (series / std::ssize(kSeries) % 2 == 0) return colour;
  return Shades{colour.darker(170).rgb(), colour.darker(150).rgb()}.current();
}

QColor withAlpha(QColor colour, float alpha) {
  colour.setAlphaF(alpha);
  return colour;
}

QIcon themedIcon(const QString& name, std::optional<Tone> tone) { return QIcon(new TintedIconEngine(name, tone)); }

}  // namespace tdscope::ui
