#pragma once
#include <QDialog>

#include <functional>

#include "ui/state/settings.h"

namespace tdscope::ui {

/// Asks how many Slurm tasks to scan in, and with what arguments, and remembers both. It deletes itself.
[[nodiscard]] QDialog* makeSlurmDialog(Settings& settings, std::function<void(int tasks, std::string arguments)> submit,
                                       QWidget* parent);

}  // namespace tdscope::ui
