#include "core/formats/zip/decompressor.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>

#include <array>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/range.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

enum ZipMethod : std::uint16_t { kDeflate = 8, kBzip2 = 12, kLzma = 14 };

void checkStream(bool sound, const char* method) {
  if (!sound) throw Error(ErrorKind::Format, std::string("its ") + method + " data is corrupt");
}

/// The three libraries name their stream's fields alike.
template <typename Stream, typename Step>
auto pump(Stream& stream, std::span<const std::byte>& in, std::span<std::byte>& out, const Step& step) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<std::byte*>(in.data()));
  stream.avail_in = static_cast<unsigned>(in.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = static_cast<unsigned>(out.size());
  const auto status = step();
  in = in.last(stream.avail_in);
  out = out.last(stream.avail_out);
  return status;
}

class Inflater final : public Decompressor {
 public:
  explicit Inflater(z_stream* original) {
    if ((original != nullptr ? inflateCopy(&m_stream, original) : inflateInit2(&m_stream, -MAX_WBITS)) != Z_OK)
      throw std::bad_alloc();
  }
  ~Inflater() override { inflateEnd(&m_stream); }

  void advance(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    const int status = pump(m_stream, in, out, [&] { return inflate(&m_stream, Z_NO_FLUSH); });
    checkStream(status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR, "deflate");
  }
  std::unique_ptr<Decompressor> copy() override { return std::make_unique<Inflater>(&m_stream); }

 private:
  z_stream m_stream{};
};

class Bunzipper final : public Decompressor {
 public:
  Bunzipper() {
    if (BZ2_bzDecompressInit(&m_stream, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bunzipper() override { BZ2_bzDecompressEnd(&m_stream); }

  void advance(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    checkStream(pump(m_stream, in, out, [&] { return BZ2_bzDecompress(&m_stream); }) >= BZ_OK, "bzip2");
  }

 private:
  bz_stream m_stream{};
};

class LzmaDecoder final : public Decompressor {
 public:
  ~LzmaDecoder() override { lzma_end(&m_stream); }

  void advance(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    if (m_stream.internal == nullptr) readHeader(in);
    const lzma_ret status = pump(m_stream, in, out, [&] { return lzma_code(&m_stream, LZMA_RUN); });
    checkStream(status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR, "LZMA");
  }

 private:
  /// Two bytes of version, two of length, and five of properties.
  void readHeader(std::span<const std::byte>& in) {
    constexpr std::size_t kHeaderBytes = 9;
    constexpr std::int64_t kLargestDictionary = 256 * kMiB;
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

}  // namespace

void Decompressor::checkMethod(std::uint16_t method) {
  if (method == kDeflate || method == kBzip2 || method == kLzma) return;
  // The others that the zip specification assigns, from Shrink to AES.
  const bool isAssigned =
      (method >= 1 && method <= 10) || (method >= 16 && method <= 20) || (method >= 93 && method <= 99);
  throw Error(isAssigned ? ErrorKind::Unsupported : ErrorKind::Format,
              "is compressed with zip method " + std::to_string(method) + "; only deflate, bzip2 and LZMA can be read");
}

std::unique_ptr<Decompressor> Decompressor::start(std::uint16_t method) {
  checkMethod(method);
  if (method == kDeflate) return std::make_unique<Inflater>(nullptr);
  if (method == kBzip2) return std::make_unique<Bunzipper>();
  return std::make_unique<LzmaDecoder>();
}

}  // namespace tdscope
