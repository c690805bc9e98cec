#pragma once
#include <QString>

#include <functional>
#include <string>
#include <vector>

class QWidget;

namespace tdscope::ui {

/// Each is an extension and a title.
using SaveFormats = std::vector<std::pair<QString, QString>>;

/// Opens a dialog, and returns at once. `chosen` gets the path, after the user has agreed to replace any file there.
void askWhereToSave(QWidget* parent, const QString& suggestedName, const SaveFormats& formats,
                    std::function<void(const std::string&)> chosen);

}  // namespace tdscope::ui
