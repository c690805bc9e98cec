#pragma once
#include <span>
#include <string_view>

#include "core/expression/expression.h"
#include "core/expression/term.h"

namespace tdscope {

[[nodiscard]] std::optional<Reduction> reductionNamed(std::string_view name);

// These throw Error where the arguments do not fit.

/// `written` is the text between the brackets.
[[nodiscard]] Term callFunction(std::string_view name, std::span<const Term> arguments, std::string_view written,
                                const StepOrderOf& stepOrder);
/// `item in collection`, which is a list of constants, a leaf with several values in each row, or text.
[[nodiscard]] Term isIn(const Term& item, const Term& collection);

}  // namespace tdscope
