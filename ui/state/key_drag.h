#pragma once
#include <functional>
#include <memory>
#include <optional>

#include "ui/state/workspace.h"

class QMimeData;

namespace tdscope::ui {

inline constexpr const char* kKeyMimeType = "application/x-tdscope-key";

/// Other programs get the key as text.
[[nodiscard]] QMimeData* toMimeData(const NodeRef& node);
/// Empty unless the drag holds a key from this process.
[[nodiscard]] std::optional<NodeRef> nodeIn(const QMimeData& data);

/// Where the platform cannot drag, as off screen, whoever supplies the pointer sets this, and takes each drag over.
using DragCarrier = std::function<void(std::unique_ptr<QMimeData>)>;
[[nodiscard]] DragCarrier& dragCarrier();

}  // namespace tdscope::ui
