#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/tensors/key.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

enum class Severity : std::uint8_t { Error, Warning, Note };

struct Problem {
  Key key;
  Severity severity = Severity::Error;
  std::string message;
  std::optional<Shape> index;  ///< Where the first such value, in order of time, is stored.
};

using Problems = std::vector<Problem>;

[[nodiscard]] std::int64_t countOf(const Problems& problems, Severity severity);

/// True if there is nothing graver than a note.
[[nodiscard]] bool isSound(const Problems& problems);

/// "1 error, 2 warnings", or that there are none.
[[nodiscard]] std::string summariseProblems(const Problems& problems);

[[nodiscard]] std::string_view severityWord(Severity severity);

/// What is wrong with the filled rows, the gravest first. What cannot be read is a problem, and not a failure.
struct CheckRequest {
  using Answer = Problems;
};

}  // namespace tdscope
