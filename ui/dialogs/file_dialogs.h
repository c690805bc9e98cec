#pragma once

#include <QFileDialog>
#include <QList>
#include <QUrl>

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace tdscope::ui {

/// The paths of those that are files, as bytes.
[[nodiscard]] std::vector<std::string> localPaths(const QList<QUrl>& urls);

// Each of these opens a dialog, and returns at once. `chosen` is called only if the user chooses.

using PathChosen = std::function<void(const std::string&)>;

/// `filter` is as QFileDialog takes it.
void askWhatToOpen(QWidget* parent, const QString& title, QFileDialog::FileMode mode,
                   std::function<void(std::vector<std::string>)> chosen, const QString& folder = {},
                   const QString& filter = {});

/// Each is an extension and a title.
using SaveFormats = std::vector<std::pair<QString, QString>>;

/// The user has agreed to replace any file at the chosen path.
void askWhereToSave(QWidget* parent, const QString& suggestedName, const SaveFormats& formats, PathChosen chosen);
/// For a dataset, which never replaces anything. It suggests the source's name with `suffix` for its extension.
void askWhereToCreate(QWidget* parent, const QString& sourceName, const QString& suffix, PathChosen chosen);

}  // namespace tdscope::ui
