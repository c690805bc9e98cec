#include "core/formats/hdf5/hdf5_filters.h"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "core/base/text.h"
#include "core/tensor/tensor.h"

namespace tdscope {
namespace {

// As registered with The HDF Group.
constexpr H5Z_filter_t kLzfFilter = 32000;
constexpr H5Z_filter_t kBloscFilter = 32001;
constexpr H5Z_filter_t kZstdFilter = 32015;

struct Hdf5Filter {
  H5Z_filter_t id = 0;
  std::string name;
  unsigned firstValue = 0;
};

std::vector<Hdf5Filter> filtersOf(hid_t creation) {
  std::vector<Hdf5Filter> filters;
  for (unsigned i = 0; std::cmp_less(i, H5Pget_nfilters(creation)); ++i) {
    std::array<char, 64> name{};
    unsigned flags = 0;
    std::size_t valueCount = 1;
    Hdf5Filter& filter = filters.emplace_back();
    filter.id =
        H5Pget_filter2(creation, i, &flags, &valueCount, &filter.firstValue, name.size() - 1, name.data(), nullptr);
    filter.name = name.data();
  }
  return filters;
}

std::optional<ChunkCodec> codecOfFilter(const Hdf5Filter& filter) {
  switch (filter.id) {
    case H5Z_FILTER_DEFLATE: return Compression::Zlib;
    case H5Z_FILTER_SHUFFLE: return Shuffle{filter.firstValue};
    case H5Z_FILTER_FLETCHER32: return ChunkChecksum::Fletcher32;
    case kLzfFilter: return Lzf();
    case kBloscFilter: return Blosc();
    case kZstdFilter: return Compression::Zstd;
    default: return std::nullopt;
  }
}

/// Replaces the buffer by its decoding, and returns its size, or 0 for a failure.
template <H5Z_filter_t Id>
std::size_t undoFilter(unsigned flags, std::size_t /*valueCount*/, const unsigned* /*values*/, std::size_t byteSize,
                       std::size_t* capacity, void** buffer) noexcept {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  try {
    const std::span stored(static_cast<const std::byte*>(*buffer), byteSize);
    const std::array codecs{codecOfFilter({Id}).value()};
    const SourcePtr decoded =
        decodeUpTo(Tensor::copyOf(stored, DType::UInt8, {std::ssize(stored)}).source(), codecs, kMaxChunkBytes, {});
    const auto length = static_cast<std::size_t>(decoded->byteSize());
    void* out = H5allocate_memory(length, false);
    if (out == nullptr) return 0;
    std::memcpy(out, decoded->memory(), length);
    H5free_memory(std::exchange(*buffer, out));
    *capacity = length;
    return length;
  } catch (const std::exception&) {
    return 0;
  }
}

}  // namespace

std::optional<std::vector<ChunkCodec>> codecsOfFilters(hid_t creation) {
  unsigned options = 0;  // the only one leaves the chunks at the edges unfiltered
  if (H5Pget_chunk_opts(creation, &options) < 0 || options != 0) return std::nullopt;
  std::vector<ChunkCodec> codecs;
  for (const Hdf5Filter& filter : filtersOf(creation)) {
    const auto codec = codecOfFilter(filter);
    if (!codec) return std::nullopt;
    codecs.push_back(*codec);
  }
  return codecs;
}

std::optional<std::string> provideFilters(hid_t creation) {
  const std::array<std::pair<H5Z_filter_t, H5Z_func_t>, 3> ours{{{kLzfFilter, undoFilter<kLzfFilter>},
                                                                 {kBloscFilter, undoFilter<kBloscFilter>},
                                                                 {kZstdFilter, undoFilter<kZstdFilter>}}};
  for (const Hdf5Filter& filter : filtersOf(creation)) {
    if (H5Zfilter_avail(filter.id) > 0) continue;
    const auto* own = std::ranges::find(ours, filter.id, &std::pair<H5Z_filter_t, H5Z_func_t>::first);
    if (own == ours.end()) return std::string(trim(fmt::format("{} ({})", filter.name, filter.id)));
    const H5Z_class2_t decoder{H5Z_CLASS_T_VERS, filter.id, 0, 1, "tdscope", nullptr, nullptr, own->second};
    checkHdf5(H5Zregister(&decoder), "take a filter");
  }
  return std::nullopt;
}

}  // namespace tdscope
