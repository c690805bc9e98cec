#include "core/vocabulary/requests/actions.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace tdscope {

std::string ActionReport::summary() const {
  return fmt::format("{} mapped, as checked against the kernel. Private memory changed by {}{}.", plan.mappedShare(),
                     privateByteChange < 0 ? "" : "+", formatBytes(privateByteChange));
}

}  // namespace tdscope
