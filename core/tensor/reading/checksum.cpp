#include "core/tensor/reading/checksum.h"

#include <isa-l/crc64.h>

#include <array>
#include <functional>

#include "core/tensor/reading/blocks.h"
#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

std::string_view asChars(const void* bytes, std::int64_t count) {
  return {static_cast<const char*>(bytes), static_cast<std::size_t>(count)};
}

}  // namespace

void Checksum::add(std::string_view piece) { add(std::hash<std::string_view>()(piece)); }

void Checksum::add(std::uint64_t number) {
  const std::array both{m_value, number};
  m_value = std::hash<std::string_view>()(asChars(both.data(), sizeof both));
}

void Checksum::add(const SourcePtr& source, const Job& job) {
  RegionReader reader({source, DType::UInt8, Shape{source->byteSize()}});
  for (std::int64_t at = 0; at < source->byteSize(); at += kMiB) {
    job.checkpoint();
    const Range piece{at, std::min(at + kMiB, source->byteSize())};
    add(asChars(reader.view(piece), piece.size()));
    reader.doneWith(piece);
  }
  reader.verify();
}

std::uint64_t checksumOfWritten(const Tensor& tensor, const Job& job) {
  struct Part {
    Checksum checksum;
    void merge(const Part& later) { checksum.add(later.checksum.value()); }
  };
  const auto add = [itemSize = itemBytes(tensor.dtype())](Part& part, const Block& block) {
    part.checksum.add(static_cast<std::uint64_t>(block.positions.end));
    if (block.isHole()) return;
    part.checksum.add(::crc64_ecma_refl(0, reinterpret_cast<const unsigned char*>(block.data[0]),
                                        static_cast<std::uint64_t>(block.count() * itemSize)));
  };
  return foldBlocks(BlockReader(inAnyOrder(tensor)), job, Part(), add).checksum.value();
}

}  // namespace tdscope
