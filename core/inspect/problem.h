#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/dict/dataset.h"

namespace tdscope {

enum class Severity : std::uint8_t { Error, Warning, Note };

struct Problem {
  Key key;
  Severity severity = Severity::Error;
  std::string message;
  std::optional<Shape> index;  ///< Where the first such value, in order of time, is stored.
};
using Problems = std::vector<Problem>;

// The parts of checkDataset(). They block, and throw Cancelled.
void checkStructure(const Dataset& dataset, Problems& problems);
void checkValues(const Dataset& dataset, const Job& job, Problems& problems);
void checkSteps(const Dataset& dataset, const Job& job, Problems& problems);

/// Of the filled rows, the gravest first. What cannot be read is a problem, and not a failure.
[[nodiscard]] Problems checkDataset(const Dataset& dataset, const Job& job = {});
[[nodiscard]] std::int64_t countOf(const Problems& problems, Severity severity);
/// True if there is nothing graver than a note.
[[nodiscard]] bool isSound(const Problems& problems);
/// "1 error, 2 warnings", or that there are none.
[[nodiscard]] std::string summariseProblems(const Problems& problems);
[[nodiscard]] std::string_view severityWord(Severity severity);

}  // namespace tdscope
