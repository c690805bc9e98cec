#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "core/actions/scope.h"
#include "core/vocabulary/plan.h"
#include "core/write/output.h"

namespace tdscope {

/// Starts the line with the loading of the scope. The caller appends what the action does.
[[nodiscard]] Equivalents startEquivalents(const Dataset& dataset, const Scope& scope);

/// Ends the line with the writing of what it has made so far. For safetensors, that is a dict of tensors by name.
void finishWithWriting(Equivalents& lines, const Output& output, const PlannedOutput& planned, const std::string& path);
/// For a checkpoint, what matters is not how Python would make it, but how it takes it over.
void showLoading(Equivalents& lines, const Fitted& fitted, const std::string& path);

/// A short program that loads the selection as `data`: with tensordict where that reads the dataset, else by mapping
/// the leaf's bytes. Empty where neither can be done.
[[nodiscard]] std::string pythonLoading(const Dataset& dataset, const Selection& selection);

/// What follows `root` in Python to reach the node at `key`: ['agents'].tensordicts[0]['reward'].
[[nodiscard]] std::string pythonPathTo(const Node& root, const Key& key);
/// The key less the numbers of any stack's members, which are not keys in Python.
[[nodiscard]] Key withoutMemberNumbers(const Node& root, const Key& key);
/// A Python call that casts the floating-point leaves of a dict.
[[nodiscard]] std::string pythonCastOfFloats(DType dtype);

[[nodiscard]] bool holdsJaggedLeaf(const Node& node);

/// Empties the Python line, and gives the reason in place of any differences.
void withdrawPython(Equivalents& equivalents, const std::string& reason);
/// Appends to the line, unless it is empty.
void extendEquivalents(Equivalents& equivalents, const std::string& python);

}  // namespace tdscope
