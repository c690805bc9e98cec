#pragma once
#include <QMetaType>
#include <QStyledItemDelegate>

#include "core/vocabulary/catalog.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

/// Storage as a word, an icon and a colour.
struct Badge {
  QString text;
  QString icon;
  Tone tone = Tone::Neutral;

  [[nodiscard]] static Badge of(StorageKind kind);
  [[nodiscard]] static Badge of(const Totals& totals);
  /// The same, but a derived entry is "computed".
  [[nodiscard]] static Badge of(const Catalog& catalog, std::size_t place);
};

inline constexpr int kBadgeRole = Qt::UserRole;

/// Draws the Badge that a cell has under kBadgeRole as a pill.
class BadgeDelegate final : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  /// In a column this narrow, a badge leaves out its word.
  [[nodiscard]] static int iconOnlyWidth(const QFont& font);

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

}  // namespace tdscope::ui

Q_DECLARE_METATYPE(tdscope::ui::Badge)
