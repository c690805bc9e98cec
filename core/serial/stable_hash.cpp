#include "core/serial/stable_hash.h"

#include <boost/crc.hpp>

namespace tdscope {

std::uint64_t stableHash(std::span<const std::byte> bytes, std::uint64_t soFar) {
  constexpr std::uint64_t kEcmaPolynomial = 0x42F0E1EBA9EA3693;
  boost::crc_optimal<64, kEcmaPolynomial> crc(~soFar);
  crc.process_bytes(bytes.data(), bytes.size());
  return ~crc.checksum();
}

}  // namespace tdscope
