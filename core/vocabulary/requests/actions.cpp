#include "core/vocabulary/requests/actions.h"

#include <fmt/format.h>

#include "core/base/file.h"
#include "core/base/text.h"

namespace tdscope {

Container containerOf(const std::string& destination) {
  const std::string extension = fileExtension(destination);
  if (fileExtension(destination.substr(0, destination.find_last_not_of('/') + 1)) == ".zarr") return Container::Zarr;
  if (extension == ".tdz") return Container::Tdz;
  return extension == ".safetensors" ? Container::Safetensors : Container::Folder;
}

std::string ActionReport::summary() const {
  if (isDownload) return "Downloaded " + formatCount(std::ssize(plan.leaves), "leaf", "leaves") + ".";
  return fmt::format("{} mapped, as checked against the kernel. Private memory changed by {}{}.", plan.mappedShare(),
                     privateByteChange < 0 ? "" : "+", formatBytes(privateByteChange));
}

}  // namespace tdscope
