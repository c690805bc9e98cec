#pragma once

#include <string>

#include "core/base/job.h"
#include "core/check/check.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// Writes one page that needs no other file and runs no script: the problems, the episodes, and the tree with each
/// leaf's statistics and plots, all over the filled rows. Returns the problems. Blocks. Throws Error and Cancelled, and
/// the file is then as it was.
Problems writeHtmlReport(const Dataset& dataset, const std::string& file, bool replace, const Job& job = {});

}  // namespace tdscope
