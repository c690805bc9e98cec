#pragma once
#include <QString>

#include <cstdint>
#include <string>
#include <string_view>

#include "core/vocabulary/tensors/key.h"

class QLabel;
class QWidget;

namespace tdscope::ui {

// Text from a file may look like markup. It reaches widgets only through these.

/// One line, with control characters escaped.
[[nodiscard]] QString shown(std::string_view text);
/// As parseKey() reads it back.
[[nodiscard]] QString keyText(const Key& key);
[[nodiscard]] QString countText(std::int64_t count);
[[nodiscard]] QString bytesText(std::int64_t bytes);
/// With its first letter in upper case, unless it starts with a name and a colon, as a host or a key does in an error.
[[nodiscard]] QString sentence(QString text);
/// For a button or a menu, which would take an ampersand for a mnemonic.
[[nodiscard]] QString withLiteralAmpersands(QString text);
/// A menu's text as a plain title.
[[nodiscard]] QString withoutMnemonic(QString text);
/// Tooltips guess at rich text, so plain text is escaped for them.
[[nodiscard]] QString plainToolTip(const QString& text);
/// A label that never reads its text as markup.
[[nodiscard]] QLabel* plainLabel(const QString& objectName, QWidget* parent, const QString& text = {});
/// The same, in the colour of secondary text.
[[nodiscard]] QLabel* mutedLabel(const QString& objectName, QWidget* parent, const QString& text = {});

[[nodiscard]] std::string toPath(const QString& text);
[[nodiscard]] QString fromPath(const std::string& path);

}  // namespace tdscope::ui
