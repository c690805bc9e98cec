#include "core/vocabulary/node_kind.h"

#include <array>

namespace tdscope {

std::string_view kindName(NodeKind kind) {
  constexpr std::array kNames{"dict", "stack", "tensor", "jagged", "value", "opaque", "damaged"};
  return kNames[static_cast<std::size_t>(kind)];
}

}  // namespace tdscope
