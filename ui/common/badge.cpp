#include "ui/common/badge.h"

#include <QApplication>
#include <QPainter>

#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

constexpr int kPillPadding = 6;
constexpr int kPillMargin = 4;

QFont pillFont(QFont font) {
  font.setPointSizeF(font.pointSizeF() * 0.9);
  return font;
}

int pillWidth(const QFontMetrics& metrics, const QString& text) {
  return metrics.horizontalAdvance(text) + metrics.height() + 2 * kPillPadding + 2;
}

}  // namespace

Badge Badge::of(StorageKind kind) {
  const QString word = shown(storageWord(kind));
  switch (kind) {
    case StorageKind::Mapped: return {word, "mapped", Tone::Good};
    case StorageKind::Streamed: return {word, "streamed", Tone::Info};
    case StorageKind::None: return {word, "none", Tone::Neutral};
    default: return {word, "memory", Tone::Caution};
  }
}

Badge Badge::of(const Totals& totals) {
  if (totals.damaged > 0) return {shown(totals.badge()), "damaged", Tone::Bad};
  if (const auto common = totals.commonStorage()) return of(*common);
  return {shown(totals.badge()), "mixed", Tone::Caution};
}

Badge Badge::of(const Catalog& catalog, std::size_t place) {
  const CatalogEntry& entry = catalog.entries[place];
  const bool isComputed = entry.kind == NodeKind::Tensor && entry.remark == kComputedNote;
  return isComputed ? Badge{"computed", "streamed", Tone::Info} : of(catalog.totalsOf(place));
}

void BadgeDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
  QApplication::style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter, option.widget);
  const auto badge = index.data(kBadgeRole).value<Badge>();
  if (badge.text.isEmpty()) return;
  const bool selected = option.state.testFlag(QStyle::State_Selected);
  const QColor ink = selected ? option.palette.highlightedText().color() : toneColour(badge.tone);
  const QFont font = pillFont(option.font);
  const QFontMetrics metrics(font);
  const int height = metrics.height() + 4;
  const bool hasRoomForWord = option.rect.width() > iconOnlyWidth(option.font) + metrics.height();
  const QString word = hasRoomForWord ? badge.text : QString();
  const QRect pill(option.rect.left() + (hasRoomForWord ? kPillMargin : 1), option.rect.center().y() + 1 - height / 2,
                   pillWidth(metrics, word) - (hasRoomForWord ? 0 : kPillMargin), height);
  const int iconSide = metrics.height() - 2;

  painter->save();
  painter->setClipRect(option.rect);
  painter->setRenderHint(QPainter::Antialiasing);
  painter->setPen(Qt::NoPen);
  painter->setBrush(withAlpha(ink, 0.14F));
  painter->drawRoundedRect(pill, height / 2.0, height / 2.0);
  themedIcon(badge.icon, badge.tone)
      .paint(painter, pill.left() + kPillPadding, pill.top() + 3, iconSide, iconSide, Qt::AlignCenter,
             selected ? QIcon::Selected : QIcon::Normal);
  painter->setFont(font);
  painter->setPen(ink);
  painter->drawText(pill.adjusted(kPillPadding + metrics.height() + 1, 0, 0, 0), Qt::AlignVCenter, word);
  painter->restore();
}

int BadgeDelegate::iconOnlyWidth(const QFont& font) { return pillWidth(QFontMetrics(pillFont(font)), {}); }

QSize BadgeDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
  const QString text = index.data(kBadgeRole).value<Badge>().text;
  return {pillWidth(QFontMetrics(pillFont(option.font)), text) + 2 * kPillMargin, option.fontMetrics.height() + 10};
}

}  // namespace tdscope::ui
