#include "core/io/zip/zip_crc.h"

#include <isa-l/crc.h>
#include <zlib.h>

#include <array>

namespace tdscope {

void RunningCrc::add(std::span<const std::byte> bytes) {
  value = ::crc32_gzip_refl(value, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  byteSize += std::ssize(bytes);
}

void RunningCrc::merge(const RunningCrc& later) {
  value = static_cast<std::uint32_t>(crc32_combine(value, later.value, later.byteSize));
  byteSize += later.byteSize;
}

RunningCrc RunningCrc::ofZeros(std::int64_t count) {
  RunningCrc total;
  RunningCrc run;
  for (run.add(std::array<std::byte, 1>{}); count > 0; count /= 2) {
    if (count % 2 == 1) total.merge(run);
    run.merge(RunningCrc(run));
  }
  return total;
}

}  // namespace tdscope
