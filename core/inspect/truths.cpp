#include "core/inspect/truths.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/expression/computed.h"
#include "core/tensor/blocks.h"

namespace tdscope {
namespace {

const std::byte* firstNonZero(const std::byte* at, const std::byte* end) {
  static constexpr std::array<std::byte, 256> kZeros{};
  while (end - at >= std::ssize(kZeros) && *at == std::byte{0} && std::memcmp(at, kZeros.data(), kZeros.size()) == 0)
    at += kZeros.size();
  return std::find_if(at, end, [](std::byte truth) { return truth != std::byte{0}; });
}

struct FoundGroups {
  std::size_t most = 0;
  TrueGroups found;
  std::int64_t lowest = -1;
  std::int64_t highest = -1;

  void add(std::int64_t group) {
    if (found.count++ == 0) lowest = group;
    highest = group;
    if (found.first.size() <= most)
      found.first.push_back(group);  // one more, since the first may be the last part's too
  }

  void merge(const FoundGroups& later) {
    if (later.found.count == 0) return;
    const std::ptrdiff_t shared = later.lowest == highest ? 1 : 0;
    found.count += later.found.count - shared;
    found.first.insert(found.first.end(), later.found.first.begin() + shared, later.found.first.end());
    found.first.resize(std::min(found.first.size(), most));
    highest = later.highest;
  }
};

}  // namespace

TrueGroups findTrueGroups(const Tensor& values, std::int64_t width, std::int64_t most, const Job& job) {
  const Tensor truths = values.dtype() == DType::Bool ? values : computed(Binary::NotEqual, values, 0);
  const auto add = [width](FoundGroups& part, const Block& block) {
    if (block.isHole()) return;
    const std::byte* first = block.data[0];
    for (std::int64_t at = std::max(block.positions.begin, (part.highest + 1) * width); at < block.positions.end;
         at = (part.highest + 1) * width) {
      const std::byte* hit = firstNonZero(first + (at - block.positions.begin), first + block.count());
      if (hit == first + block.count()) return;
      part.add((block.positions.begin + (hit - first)) / width);
    }
  };
  // Each part may list as many as the result does.
  const std::int64_t parts =
      std::clamp<std::int64_t>((1 << 23) / std::max<std::int64_t>(most, 1), 4, BlockReader::kMostParts);
  return foldBlocks(BlockReader({truths}, parts), job, FoundGroups{static_cast<std::size_t>(most)}, add).found;
}

}  // namespace tdscope
