#include "core/service/handlers/pixel_codec.h"

#include <turbojpeg.h>

#include <array>
#include <memory>

#include "core/base/error.h"
#include "core/base/range.h"
#include "core/serial/archive.h"

namespace tdscope {
namespace {

/// As far as JPEG goes.
constexpr std::int64_t kLongestPixelSide = 65'500;

/// Green, red less green, blue less green, and opacity. In a grey picture only the first varies.
constexpr std::size_t kPlaneCount = 4;
constexpr std::size_t kOpacityPlane = 3;

std::uint8_t planeValue(std::uint32_t argb, std::size_t plane) {
  const std::uint32_t green = argb >> 8U;
  return static_cast<std::uint8_t>(std::array{green, (argb >> 16U) - green, argb - green, argb >> 24U}[plane]);
}

/// Each value less the one before it.
void appendPlane(std::string& bytes, const std::vector<std::uint32_t>& argb, std::size_t plane) {
  std::size_t at = bytes.size();
  bytes.resize(at + argb.size());
  std::uint8_t before = 0;
  for (const std::uint32_t pixel : argb) {
    const std::uint8_t value = planeValue(pixel, plane);
    bytes[at++] = static_cast<char>(value - before);
    before = value;
  }
}

using JpegHandle = std::unique_ptr<void, int (*)(tjhandle)>;

std::string jpegOf(const Pixels& pixels) {
  // At 30 frames a second this is 12 Mbit/s.
  constexpr unsigned long kWantedBytes = 48 * kKiB;
  const auto width = static_cast<int>(pixels.width);
  const auto height = static_cast<int>(pixels.height);
  const JpegHandle coder(tjInitCompress(), tjDestroy);
  std::string jpeg(tjBufSize(width, height, TJSAMP_420), '\0');
  auto* out = reinterpret_cast<unsigned char*>(jpeg.data());
  unsigned long byteSize = 0;
  for (const int quality : {85, 50, 20, 8}) {
    if (!coder || tjCompress2(coder.get(), reinterpret_cast<const unsigned char*>(pixels.argb.data()), width, 0, height,
                              TJPF_BGRX, &out, &byteSize, TJSAMP_420, quality, TJFLAG_NOREALLOC | TJFLAG_FASTDCT) != 0)
      throw Error(ErrorKind::Unavailable,
                  std::string("a picture cannot be compressed: ") + tjGetErrorStr2(coder.get()));
    if (byteSize <= kWantedBytes) break;
  }
  jpeg.resize(byteSize);
  return jpeg;
}

bool decodeJpeg(std::string_view jpeg, Pixels& pixels) {
  const JpegHandle decoder(tjInitDecompress(), tjDestroy);
  const auto* bytes = reinterpret_cast<const unsigned char*>(jpeg.data());
  int width = 0;
  int height = 0;
  int sampling = 0;
  int colourSpace = 0;
  return decoder &&
         tjDecompressHeader3(decoder.get(), bytes, jpeg.size(), &width, &height, &sampling, &colourSpace) == 0 &&
         width == pixels.width && height == pixels.height &&
         tjDecompress2(decoder.get(), bytes, jpeg.size(), reinterpret_cast<unsigned char*>(pixels.argb.data()), width,
                       0, height, TJPF_BGRX, TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) == 0;
}

}  // namespace

std::string encodePixels(const Pixels& pixels) {
  std::string bytes;
  for (std::size_t plane = pixels.isLossy ? kOpacityPlane : 0; plane < kPlaneCount; ++plane)
    appendPlane(bytes, pixels.argb, plane);
  return pixels.isLossy ? bytes + jpegOf(pixels) : bytes;
}

bool decodePixels(std::string_view bytes, Pixels& pixels) {
  if (std::min(pixels.width, pixels.height) < 1 || std::max(pixels.width, pixels.height) > kLongestPixelSide)
    return false;
  const auto count = static_cast<std::size_t>(pixels.width * pixels.height);
  if (pixels.isLossy ? bytes.size() <= count : bytes.size() != kPlaneCount * count) return false;
  pixels.argb.resize(count);
  std::array<std::uint8_t, kPlaneCount> values{};
  const auto next = [&](std::size_t plane, std::size_t i) -> std::uint32_t {
    return values[plane] = static_cast<std::uint8_t>(values[plane] + bytes[plane * count + i]);
  };
  if (pixels.isLossy) {
    if (!decodeJpeg(bytes.substr(count), pixels)) return false;
    for (std::size_t i = 0; i < count; ++i) pixels.argb[i] = next(0, i) << 24U | (pixels.argb[i] & 0xFFFFFFU);
    return true;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t green = next(0, i);
    pixels.argb[i] = next(kOpacityPlane, i) << 24U | ((next(1, i) + green) & 0xFFU) << 16U | green << 8U |
                     ((next(2, i) + green) & 0xFFU);
  }
  return true;
}

void Encoding<Pixels>::write(ArchiveWriter& writer, const Pixels& pixels) {
  writer.write(pixels.width);
  writer.write(pixels.height);
  writer.write(pixels.isLossy);
  writer.write(encodePixels(pixels));
}

void Encoding<Pixels>::read(ArchiveReader& reader, Pixels& pixels) {
  reader.readInto(pixels.width);
  reader.readInto(pixels.height);
  reader.readInto(pixels.isLossy);
  if (!decodePixels(reader.readBytes(reader.read<std::uint64_t>()), pixels))
    ArchiveReader::refuse("it has a picture that cannot be decoded");
}

}  // namespace tdscope
