#include "core/formats/open.h"

#include <array>

#include "core/base/error.h"
#include "core/formats/format.h"

namespace tdscope {
namespace {

// The first that recognises a path reads it.
constexpr std::array kFormats{&kTorchRlFormat, &kMemmapFolderFormat};

const Format* formatOf(const Candidate& candidate) {
  for (const Format* format : kFormats) {
    if (format->recognises(candidate)) return format;
  }
  return nullptr;
}

}  // namespace

DatasetPtr openDataset(const std::string& path, const Job& job) {
  const std::string resolved = resolvedPath(path);
  const auto status = fileStatus(resolved);
  if (!status) throw Error(ErrorKind::Io, "no such file or folder", path);
  const Candidate candidate{resolved, *status};
  const Format* format = formatOf(candidate);
  if (format == nullptr) {
    throw Error(ErrorKind::Format,
                "is not a dataset; expected a tensordict memmap folder (meta.json beside .memmap files) or a TorchRL "
                "checkpoint (with storage/)",
                path);
  }
  auto dataset = std::make_shared<Dataset>();
  dataset->name = fileName(resolved);
  dataset->path = resolved;
  dataset->format = format->name;
  format->read(candidate, *dataset, job);
  return dataset;
}

bool isDataset(const std::string& path) {
  const auto status = fileStatus(path);
  return status && formatOf({path, *status}) != nullptr;
}

}  // namespace tdscope
