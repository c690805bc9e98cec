// Any other format, compressed as a whole, as by gzip or by joblib.

#include <algorithm>

#include "core/base/error.h"
#include "core/formats/format.h"
#include "core/io/codecs/decompressed_source.h"

namespace tdscope {
namespace {

struct Wrapping {
  std::string_view magic;
  Compression compression;
  std::string_view extension;
  const char* adjective;
};

// zlib's second byte tells the level.
constexpr std::array kWrappings{Wrapping{"\x1f\x8b\x08", Compression::Gzip, ".gz", "gzipped"},
                                Wrapping{"BZh", Compression::Bzip2, ".bz2", "bzip2-compressed"},
                                Wrapping{"\xfd"
                                         "7zXZ",
                                         Compression::Xz, ".xz", "xz-compressed"},
                                Wrapping{"\x28\xb5\x2f\xfd", Compression::Zstd, ".zst", "zstd-compressed"},
                                Wrapping{"\x78\x01", Compression::Zlib, ".z", "zlib-compressed"},
                                Wrapping{"\x78\x5e", Compression::Zlib, ".z", "zlib-compressed"},
                                Wrapping{"\x78\x9c", Compression::Zlib, ".z", "zlib-compressed"},
                                Wrapping{"\x78\xda", Compression::Zlib, ".z", "zlib-compressed"}};

const Wrapping* wrappingOf(const Candidate& candidate) {
  const auto* found =
      std::ranges::find_if(kWrappings, [&](const Wrapping& each) { return candidate.head.starts_with(each.magic); });
  return found != kWrappings.end() ? found : nullptr;
}

void readCompressed(const Candidate& candidate, Dataset& dataset, const Job& job) {
  const auto& [magic, compression, extension, adjective] = *wrappingOf(candidate);
  // One layer of deflate unpacks a thousandfold at most, but layers multiply, and the others go further.
  constexpr std::int64_t kMostGrowth = 2'000'000;
  const std::int64_t mostBytes =
      candidate.content->prefersOrder()
          ? kGiB
          : std::min(candidate.content->byteSize(), kMaxTensorBytes / kMostGrowth) * kMostGrowth;
  std::string damage;
  // The size in gzip's trailer is only of the last member, and wraps at 4 GiB.
  const SourcePtr unpacked =
      measuredSource({candidate.content, compression, candidate.path, adjective}, mostBytes, job, &damage);
  const Candidate inner = candidate.inner(unpacked, candidate.path);
  const Format* format = formatOf(inner);
  if (format == nullptr)
    throw Error(ErrorKind::Format,
                damage.empty() ? std::string("is ") + adjective + ", but what it holds is not a dataset" : damage);
  if (fileExtension(dataset.name) == extension) dataset.name.resize(dataset.name.size() - extension.size());
  dataset.format = format->name;
  try {
    format->read(inner, dataset, job);
  } catch (const Error& error) {
    throw damage.empty() ? error : Error(ErrorKind::Format, damage);
  }
  dataset.name = fileName(candidate.path);
  dataset.format = adjective + (" " + dataset.format);
  dataset.memmapPath.clear();
  if (!damage.empty()) dataset.root.as<TensorDict>()->adopt(dataset.name, Damaged{candidate.path + ": " + damage});
}

}  // namespace

const Format kCompressedFormat{
    "compressed file", [](const Candidate& candidate) { return wrappingOf(candidate) != nullptr; }, readCompressed};

}  // namespace tdscope
