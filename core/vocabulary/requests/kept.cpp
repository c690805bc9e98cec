#include "core/vocabulary/requests/kept.h"

#include "core/base/text.h"

namespace tdscope {

std::string Prepared::describe() const {
  return "Kept the summaries of " + formatBytes(bytes) + " in " + formatCount(leaves, "leaf", "leaves") +
         (episodes ? ", and " + formatCount(*episodes, "episode", "episodes") : "") + ".";
}

}  // namespace tdscope
