#include "core/io/codecs/decompressor.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <array>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/range.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

constexpr std::int64_t kLargestDictionary = 256 * kMiB;

void checkStream(bool sound, const char* method) {
  if (!sound) throw Error(ErrorKind::Format, std::string("its ") + method + " data is corrupt");
}

/// Three of the libraries name their stream's fields alike.
template <typename Stream, typename Step>
auto pump(Stream& stream, std::span<const std::byte>& in, std::span<std::byte>& out, const Step& step) {
  const std::size_t offered = std::min<std::size_t>(in.size(), kGiB);  // they count in 32 bits
  const std::size_t room = std::min<std::size_t>(out.size(), kGiB);
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<std::byte*>(in.data()));
  stream.avail_in = static_cast<unsigned>(offered);
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = static_cast<unsigned>(room);
  const auto status = step();
  in = in.subspan(offered - stream.avail_in);
  out = out.subspan(room - stream.avail_out);
  return status;
}

/// ISA-L inflates two to three times as fast as zlib, and its state is plain data.
class Inflater final : public Decompressor {
 public:
  explicit Inflater(std::uint32_t wrapper) : m_wrapper(wrapper) { restart(); }  // NOLINT(*-member-init): by restart()

  bool advance(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    if (m_state.block_state == ISAL_BLOCK_FINISH) {
      // A gzip file may hold several members, and be padded with zeros.
      while (m_wrapper == ISAL_GZIP && !in.empty() && in.front() == std::byte{0}) in = in.subspan(1);
      if (m_wrapper != ISAL_GZIP || in.empty()) return true;
      restart();
    }
    // On corrupt data the library runs a few bytes past its input, so it always gets some with more behind it.
    constexpr std::size_t kSpareBytes = 64;
    std::array<std::byte, 4 * kKiB> tail;  // NOLINT(*-member-init): filled below
    const bool isTail = in.size() + kSpareBytes <= tail.size();
    if (isTail) std::fill_n(std::ranges::copy(in, tail.begin()).out, kSpareBytes, std::byte{0});
    const auto offered = isTail ? std::span<const std::byte>(tail).first(in.size()) : in.first(in.size() - kSpareBytes);
    std::span<const std::byte> left = offered;
    pump(m_state, left, out, [&] {
      const int status = isal_inflate(&m_state);
      if (status == ISAL_INCORRECT_CHECKSUM) throw Error(ErrorKind::Format, "is corrupt: its checksum does not match");
      checkStream(status >= ISAL_DECOMP_OK && status != ISAL_NEED_DICT && m_state.avail_in <= offered.size(),
                  "deflate");
      return status;
    });
    in = in.subspan(offered.size() - left.size());
    return m_state.block_state == ISAL_BLOCK_FINISH;
  }
  std::unique_ptr<Decompressor> copy() override { return std::make_unique<Inflater>(*this); }

 private:
  void restart() {
    isal_inflate_init(&m_state);
    m_state.crc_flag = m_wrapper;
  }

  std::uint32_t m_wrapper;
  inflate_state m_state;
};

class Bunzipper final : public Decompressor {
 public:
  Bunzipper() {
    if (BZ2_bzDecompressInit(&m_stream, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bunzipper() override { BZ2_bzDecompressEnd(&m_stream); }

  bool advance(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    if (m_status != BZ_STREAM_END) m_status = pump(m_stream, in, out, [&] { return BZ2_bzDecompress(&m_stream); });
    checkStream(m_status >= BZ_OK, "bzip2");
    return m_status == BZ_STREAM_END;
  }

 private:
  bz_stream m_stream{};
  int m_status = BZ_OK;
};

class LzmaDecoder final : public Decompressor {
 public:
  explicit LzmaDecoder(bool isXz) {
    if (isXz && lzma_auto_decoder(&m_stream, 2 * kLargestDictionary, 0) != LZMA_OK) throw std::bad_alloc();
  }
  ~LzmaDecoder() override { lzma_end(&m_stream); }

  bool advance(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    if (m_stream.internal == nullptr) readZipHeader(in);
    const lzma_ret status = pump(m_stream, in, out, [&] { return lzma_code(&m_stream, LZMA_RUN); });
    checkStream(status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR, "LZMA");
    return status == LZMA_STREAM_END;
  }

 private:
  /// Two bytes of version, two of length, and five of properties.
  void readZipHeader(std::span<const std::byte>& in) {
    constexpr std::size_t kHeaderBytes = 9;
    std::array<lzma_filter, 2> filters{{{LZMA_FILTER_LZMA1, nullptr}, {LZMA_VLI_UNKNOWN, nullptr}}};
    checkStream(in.size() >= kHeaderBytes &&
                    lzma_properties_decode(filters.data(), nullptr,
                                           reinterpret_cast<const std::uint8_t*>(in.data()) + 4, 5) == LZMA_OK,
                "LZMA");
    const std::unique_ptr<lzma_options_lzma, decltype(&std::free)> options(
        static_cast<lzma_options_lzma*>(filters[0].options), std::free);
    if (options->dict_size > kLargestDictionary)
      throw Error(ErrorKind::Refused, "its LZMA dictionary is past the limit of " + formatBytes(kLargestDictionary));
    checkStream(lzma_raw_decoder(&m_stream, filters.data()) == LZMA_OK, "LZMA");
    in = in.subspan(kHeaderBytes);
  }

  lzma_stream m_stream{};
};

class ZstdDecoder final : public Decompressor {
 public:
  ZstdDecoder() {
    if (!m_context) throw std::bad_alloc();
  }

  bool advance(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    if (m_isBetweenFrames && in.empty()) return true;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(m_context.get(), &to, &from);
    if (ZSTD_isError(status) != 0)
      throw Error(ErrorKind::Format, std::string("its zstd data is corrupt: ") + ZSTD_getErrorName(status));
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    m_isBetweenFrames = status == 0;
    return m_isBetweenFrames;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> m_context{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool m_isBetweenFrames = false;
};

class Latin1Decoder final : public Decompressor {
 public:
  bool advance(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    std::size_t read = 0;
    std::size_t written = 0;
    for (; read < in.size() && written < out.size(); ++read, ++written) {
      out[written] = in[read];
      if (in[read] < std::byte{0x80}) continue;
      if (read + 1 == in.size()) break;
      checkStream((in[read] & std::byte{0xFE}) == std::byte{0xC2}, "Latin-1");
      out[written] = in[read] << 6U | (in[read + 1] & std::byte{0x3F});
      ++read;
    }
    in = in.subspan(read);
    out = out.subspan(written);
    return in.empty();
  }
  std::unique_ptr<Decompressor> copy() override { return std::make_unique<Latin1Decoder>(); }
};

}  // namespace

std::unique_ptr<Decompressor> Decompressor::start(Compression compression) {
  switch (compression) {
    case Compression::Deflate: return std::make_unique<Inflater>(ISAL_DEFLATE);
    case Compression::Zlib: return std::make_unique<Inflater>(ISAL_ZLIB);
    case Compression::Gzip: return std::make_unique<Inflater>(ISAL_GZIP);
    case Compression::Bzip2: return std::make_unique<Bunzipper>();
    case Compression::ZipLzma:
    case Compression::Xz: return std::make_unique<LzmaDecoder>(compression == Compression::Xz);
    case Compression::Zstd: return std::make_unique<ZstdDecoder>();
    case Compression::Latin1AsUtf8: break;
  }
  return std::make_unique<Latin1Decoder>();
}

}  // namespace tdscope
