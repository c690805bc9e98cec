#include "core/vocabulary/requests/actions.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace tdscope {

std::string ActionReport::summary() const {
  if (isDownload) return "Downloaded " + formatCount(std::ssize(plan.leaves), "leaf", "leaves") + ".";
  return fmt::format("{} mapped, as checked against the kernel. Private memory changed by {}{}.", plan.mappedShare(),
                     privateByteChange < 0 ? "" : "+", formatBytes(privateByteChange));
}

}  // namespace tdscope
