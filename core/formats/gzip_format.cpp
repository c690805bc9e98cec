// Any other format, gzipped.

#include "core/formats/codecs/decompressed_source.h"
#include "core/formats/format.h"
#include "core/formats/metadata.h"

namespace tdscope {
namespace {

void readGzip(const Candidate& candidate, Dataset& dataset, const Job& job) {
  // One layer unpacks a thousandfold at most, but layers multiply.
  const std::int64_t mostBytes = candidate.content->prefersOrder() ? kGiB : kMaxTensorBytes;
  std::string damage;
  // The size in its trailer is only of the last member, and wraps at 4 GiB.
  const SourcePtr unpacked =
      measuredSource({candidate.content, Compression::Gzip, candidate.path, "gzipped"}, mostBytes, job, &damage);
  const Candidate inner = candidate.inner(unpacked, candidate.path);
  const Format* format = formatOf(inner);
  if (format == nullptr)
    throw Error(ErrorKind::Format, damage.empty() ? "is gzipped, but what it holds is not a dataset" : damage);
  if (fileExtension(dataset.name) == ".gz") dataset.name.resize(dataset.name.size() - 3);
  dataset.format = format->name;
  try {
    format->read(inner, dataset, job);
  } catch (const Error& error) {
    throw damage.empty() ? error : Error(ErrorKind::Format, damage);
  }
  dataset.name = fileName(candidate.path);
  dataset.format = "gzipped " + dataset.format;
  dataset.memmapPath.clear();
  if (!damage.empty()) dataset.root.as<TensorDict>()->adopt(dataset.name, Damaged{candidate.path + ": " + damage});
}

}  // namespace

const Format kGzipFormat{
    "gzip file", [](const Candidate& candidate) { return candidate.head.starts_with("\x1f\x8b\x08"); }, readGzip};

}  // namespace tdscope
