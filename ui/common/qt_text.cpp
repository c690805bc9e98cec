#include "ui/common/qt_text.h"

#include <QFile>
#include <QLabel>

#include "core/base/text.h"

namespace tdscope::ui {

QString shown(std::string_view text) { return QString::fromStdString(printable(text)); }

QString keyText(const Key& key) { return QString::fromStdString(formatKey(key)); }

QString countText(std::int64_t count) { return QString::fromStdString(formatCount(count)); }

QString bytesText(std::int64_t bytes) { return QString::fromStdString(formatBytes(bytes)); }

QString sentence(QString text) {
  const bool startsWithName = text.section(' ', 0, 0).contains(':');
  return text.isEmpty() || startsWithName ? text : text.replace(0, 1, text.front().toUpper());
}

QString withLiteralAmpersands(QString text) { return text.replace('&', "&&"); }

QString withoutMnemonic(QString text) { return text.remove('&').remove(QChar(u'…')); }

QString plainToolTip(const QString& text) {
  return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QLabel* plainLabel(const QString& objectName, QWidget* parent, const QString& text) {
  auto* label = new QLabel(parent);
  label->setObjectName(objectName);
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  return label;
}

QLabel* mutedLabel(const QString& objectName, QWidget* parent, const QString& text) {
  QLabel* label = plainLabel(objectName, parent, text);
  label->setForegroundRole(QPalette::PlaceholderText);
  return label;
}

std::string toPath(const QString& text) { return QFile::encodeName(text).toStdString(); }

QString fromPath(const std::string& path) { return QFile::decodeName(QByteArray::fromStdString(path)); }

}  // namespace tdscope::ui
