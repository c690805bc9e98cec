#include "core/io/codecs/chunk_codecs.h"

#include <blosc.h>
#include <fmt/format.h>
#include <isa-l/crc.h>

#include <cerrno>
#include <cstring>
#include <thread>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/codecs/decompressed_source.h"
#include "core/tensor/chunks/chunk_store.h"

extern "C" {
#include <lzf.h>
}

namespace tdscope {
namespace {

constexpr std::int64_t kLargeChunkBytes = 64 * kMiB;

/// Bytes on their way through the codecs.
struct Stage {
  std::span<const std::byte> bytes;
  std::shared_ptr<ChunkBuffer> owner;  // null while they are the stored ones

  [[nodiscard]] static Stage of(std::shared_ptr<ChunkBuffer> buffer, std::size_t count) {
    const auto front = buffer->bytes().first(count);
    return {front, std::move(buffer)};
  }
};

template <std::size_t ItemSize>
void unshuffleItems(const std::byte* __restrict from, std::size_t count, std::byte* __restrict to) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < ItemSize; ++byte) to[i * ItemSize + byte] = from[byte * count + i];
  }
}

std::uint32_t crc32c(std::span<const std::byte> bytes) {
  std::uint32_t crc = ~0U;
  for (std::size_t length = 0; !bytes.empty(); bytes = bytes.subspan(length)) {
    length = std::min<std::size_t>(bytes.size(), kGiB);
    crc = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<std::byte*>(bytes.data())), static_cast<int>(length),
                      crc);
  }
  return ~crc;
}

/// Of big-endian words, with sums in one's complement, as HDF5 has it.
std::uint32_t fletcher32(std::span<const std::byte> bytes) {
  const auto folded = [](std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 0xFFFF + 1; };
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  for (std::size_t start = 0; start < bytes.size(); start += kMiB) {
    for (std::size_t i = start; i < std::min<std::size_t>(start + kMiB, bytes.size()); i += 2) {
      low += std::to_integer<std::uint64_t>(bytes[i]) << 8U |
             (i + 1 < bytes.size() ? std::to_integer<std::uint64_t>(bytes[i + 1]) : 0);
      high += low;
    }
    low = folded(low);
    high = folded(high);
  }
  return static_cast<std::uint32_t>(high << 16U | low);
}

/// Undoes one codec. Its buffers start at the likely size, and grow up to the limit.
class Undoing {
 public:
  Undoing(Stage input, std::int64_t likelyBytes, std::int64_t mostBytes)
      : m_input(std::move(input)), m_likelyBytes(likelyBytes), m_mostBytes(mostBytes) {}

  Stage operator()(Compression compression) const {
    const auto decompressor = Decompressor::start(compression);
    std::span<const std::byte> in = m_input.bytes;
    auto buffer = std::make_shared<ChunkBuffer>(m_likelyBytes + 1);  // the spare byte shows that it has ended
    std::span<std::byte> out = buffer->bytes();
    while (true) {
      const std::size_t before = in.size() + out.size();
      const bool mayEnd = decompressor->advance(in, out);
      const bool isStuck = in.size() + out.size() == before;
      if (out.empty()) {
        const auto larger = grown(*buffer);
        std::ranges::copy(buffer->bytes(), larger->bytes().begin());
        out = larger->bytes().subspan(buffer->bytes().size());
        buffer = larger;
      } else if (mayEnd && (isStuck || in.empty())) {
        return Stage::of(buffer, buffer->bytes().size() - out.size());
      } else if (isStuck) {
        throw Error(ErrorKind::Format, "its compressed data ends early");
      }
    }
  }

  Stage operator()(Blosc /*codec*/) const {
    const auto corrupt = [] { return Error(ErrorKind::Format, "its blosc data is corrupt"); };
    // A copy, since the library trusts that what it has validated does not change, as a mapped file may.
    const std::vector<std::byte> copied(m_input.bytes.begin(),
                                        m_input.owner ? m_input.bytes.begin() : m_input.bytes.end());
    const std::span<const std::byte> in = m_input.owner ? m_input.bytes : copied;
    std::size_t byteSize = 0;
    if (blosc_cbuffer_validate(in.data(), in.size(), &byteSize) != 0) throw corrupt();
    if (std::cmp_greater(byteSize, m_mostBytes)) throw tooLong();
    const auto buffer = std::make_shared<ChunkBuffer>(static_cast<std::int64_t>(byteSize));
    const auto threads = byteSize > kLargeChunkBytes ? std::clamp(std::thread::hardware_concurrency(), 1U, 16U) : 1U;
    if (std::cmp_not_equal(blosc_decompress_ctx(in.data(), buffer->bytes().data(), byteSize, static_cast<int>(threads)),
                           byteSize))
      throw corrupt();
    return Stage::of(buffer, byteSize);
  }

  Stage operator()(Lzf /*codec*/) const {
    const auto asLength = [](std::size_t size) { return static_cast<unsigned>(std::min<std::size_t>(size, ~0U)); };
    for (auto buffer = std::make_shared<ChunkBuffer>(m_likelyBytes + 1); !m_input.bytes.empty();
         buffer = grown(*buffer)) {
      errno = 0;
      const unsigned length = lzf_decompress(m_input.bytes.data(), asLength(m_input.bytes.size()),
                                             buffer->bytes().data(), asLength(buffer->bytes().size()));
      if (length > 0) return Stage::of(buffer, length);
      if (errno != E2BIG) break;
    }
    throw Error(ErrorKind::Format, "its LZF data is corrupt");
  }

  Stage operator()(Shuffle shuffle) const {
    const std::span<const std::byte> in = m_input.bytes;
    const auto itemSize = static_cast<std::size_t>(shuffle.itemSize);
    if (shuffle.itemSize <= 1 || in.size() <= itemSize) return m_input;
    const auto buffer = std::make_shared<ChunkBuffer>(std::ssize(in));
    std::byte* out = buffer->bytes().data();
    const std::size_t count = in.size() / itemSize;
    switch (itemSize) {
      case 2: unshuffleItems<2>(in.data(), count, out); break;
      case 4: unshuffleItems<4>(in.data(), count, out); break;
      case 8: unshuffleItems<8>(in.data(), count, out); break;
      default:
        for (std::size_t i = 0; i < count; ++i) {
          for (std::size_t byte = 0; byte < itemSize; ++byte) out[i * itemSize + byte] = in[byte * count + i];
        }
    }
    std::ranges::copy(in.subspan(count * itemSize), out + count * itemSize);
    return Stage::of(buffer, in.size());
  }

  Stage operator()(ChunkChecksum kind) const {
    std::uint32_t stored = 0;
    if (m_input.bytes.size() < sizeof stored) throw Error(ErrorKind::Format, "is too short to hold its checksum");
    const auto content = m_input.bytes.first(m_input.bytes.size() - sizeof stored);
    std::memcpy(&stored, content.data() + content.size(), sizeof stored);
    if (stored != (kind == ChunkChecksum::Crc32c ? crc32c(content) : fletcher32(content)))
      throw Error(ErrorKind::Format, "is corrupt: its checksum does not match");
    return {content, m_input.owner};
  }

 private:
  [[nodiscard]] Error tooLong() const {
    return {ErrorKind::Format, "unpacks to more than the " + formatBytes(m_mostBytes) + " that it may"};
  }

  [[nodiscard]] std::shared_ptr<ChunkBuffer> grown(const ChunkBuffer& full) const {
    if (full.byteSize() > m_mostBytes) throw tooLong();
    return std::make_shared<ChunkBuffer>(std::min(2 * full.byteSize(), m_mostBytes + 1));
  }

  Stage m_input;
  std::int64_t m_likelyBytes;
  std::int64_t m_mostBytes;
};

/// The front of a buffer, which is in memory as the buffer is.
class DecodedBytes final : public Source {
 public:
  explicit DecodedBytes(const Stage& stage) : Source(std::ssize(stage.bytes)), m_buffer(stage.owner) {
    reside(m_buffer->bytes().data(), Access::ReadOnly);
  }

  [[nodiscard]] Storage storage() const override { return m_buffer->storage(); }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return m_buffer->lease(); }

 private:
  std::shared_ptr<ChunkBuffer> m_buffer;
};

Stage copiedStage(Lease& lease, std::int64_t byteSize) {
  const auto buffer = std::make_shared<ChunkBuffer>(byteSize);
  if (byteSize > 0) lease.readAndRelease(0, buffer->bytes());
  return Stage::of(buffer, buffer->bytes().size());
}

SourcePtr decodeNow(const SourcePtr& stored, std::span<const ChunkCodec> codecs, std::int64_t likelyBytes,
                    std::int64_t mostBytes) {
  if (std::max(stored->byteSize(), likelyBytes) > kMaxChunkBytes)
    throw Error(ErrorKind::Refused, "is past the limit of " + formatBytes(kMaxChunkBytes) + " for one encoded chunk");
  const auto lease = stored->lease();
  Stage stage = lease->address() != nullptr ? Stage{{lease->address(), static_cast<std::size_t>(stored->byteSize())}}
                                            : copiedStage(*lease, stored->byteSize());
  try {
    for (std::size_t i = codecs.size(); i-- > 0;) {
      // What an earlier codec made may be a little longer than what it was given.
      const std::int64_t slack = i == 0 ? 0 : 64;
      stage = std::visit(Undoing(stage, likelyBytes + slack, i == 0 ? mostBytes : 2 * mostBytes + kKiB), codecs[i]);
    }
    if (!stage.owner) stage = copiedStage(*lease, std::ssize(stage.bytes));
  } catch (const Error&) {
    lease->verify();  // lost pages read as zeros, and are then the real cause
    throw;
  }
  lease->verify();
  lease->doneWith({0, stored->byteSize()});
  return std::make_shared<DecodedBytes>(stage);
}

}  // namespace

SourcePtr decodeChunk(const SourcePtr& stored, std::span<const ChunkCodec> codecs, std::int64_t byteSize,
                      const std::string& label) {
  try {
    if (codecs.size() == 1 && byteSize > kLargeChunkBytes) {
      if (const auto* compression = std::get_if<Compression>(&codecs.front()))
        return decompressedSource({stored, *compression, label, "compressed as one large chunk"}, byteSize);
    }
    // Little packs better than this, and a few corrupt bytes should not get gigabytes to unpack into.
    constexpr std::int64_t kLargestUsualRatio = 40'000;
    const std::int64_t likelyBytes = std::min(byteSize, std::min(stored->byteSize(), kGiB) * kLargestUsualRatio);
    SourcePtr decoded =
        codecs.empty() ? stored : decodeNow(stored, codecs, likelyBytes, std::min(byteSize, kMaxChunkBytes));
    if (decoded->byteSize() == byteSize) return decoded;
    throw Error(ErrorKind::Format,
                fmt::format("holds {}, but its shape needs {}", formatCount(decoded->byteSize(), "byte", "bytes"),
                            formatCount(byteSize)));
  } catch (const Error& error) {
    throw error.inFile(label);
  }
}

SourcePtr decodeUpTo(const SourcePtr& stored, std::span<const ChunkCodec> codecs, std::int64_t mostBytes,
                     const std::string& label) {
  try {
    return codecs.empty() ? stored
                          : decodeNow(stored, codecs, std::min(mostBytes / 4, stored->byteSize()) * 4, mostBytes);
  } catch (const Error& error) {
    throw error.inFile(label);
  }
}

}  // namespace tdscope
