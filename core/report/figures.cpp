#include "core/report/figures.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>

namespace tdscope {
namespace {

constexpr double kFigureHeight = 100;

std::string svgAround(std::size_t width, std::string_view label, const std::string& shapes) {
  if (width == 0) return {};
  return fmt::format(R"(<svg viewBox="0 0 {} {}" preserveAspectRatio="none" role="img" aria-label="{}">{}</svg>)",
                     width, kFigureHeight, label, shapes);
}

std::string barPath(std::size_t x, double width, double top, double height) {
  return fmt::format("M{} {:.1f}h{}v{:.1f}h-{}z", x, top, width, height, width);
}

std::string bigEndian(std::uint64_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U), static_cast<char>(value >> 8U),
          static_cast<char>(value)};
}

std::string pngChunk(const std::string& type, const std::string& data) {
  const std::string named = type + data;
  return bigEndian(data.size()) + named +
         bigEndian(crc32_z(0, reinterpret_cast<const Bytef*>(named.data()), named.size()));
}

std::string pngOf(const Picture& picture) {
  std::string lines;
  for (std::size_t i = 0; i < picture.pixels.argb.size(); ++i) {
    if (i % static_cast<std::size_t>(picture.pixels.width) == 0) lines += '\0';  // the line has no filter
    lines += bigEndian(std::rotl(picture.pixels.argb[i], 8));
  }
  uLongf packedBytes = compressBound(lines.size());
  std::string packed(packedBytes, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &packedBytes, reinterpret_cast<const Bytef*>(lines.data()),
               lines.size()) != Z_OK)
    throw std::bad_alloc();
  packed.resize(packedBytes);
  const std::string eightBitRgba{8, 6, 0, 0, 0};
  const std::string size = bigEndian(static_cast<std::uint64_t>(picture.pixels.width)) +
                           bigEndian(static_cast<std::uint64_t>(picture.pixels.height));
  return "\x89PNG\r\n\x1a\n" + pngChunk("IHDR", size + eightBitRgba) + pngChunk("IDAT", packed) + pngChunk("IEND", "");
}

}  // namespace

std::string histogramSvg(const Histogram& histogram) {
  constexpr std::size_t kFewestSlots = 12;
  std::string bars;
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    if (histogram.counts[bin] == 0) continue;
    const double height = std::max(histogram.sketchHeight(bin) * kFigureHeight, 3.0);
    bars += barPath(bin, 0.85, kFigureHeight - height, height);
  }
  return svgAround(std::max(histogram.counts.size(), kFewestSlots), "histogram", "<path d=\"" + bars + "\"/>");
}

std::string envelopeSvg(std::span<const Extremes> cells) {
  constexpr double kThinnest = 3;
  const Extremes all = overallOf(cells);
  const auto yOf = [&](double value) {
    return (1 - ValueRange{all.min, all.max}.shareOf(value)) * (kFigureHeight - kThinnest);
  };
  std::string spans;
  std::string rules;
  for (std::size_t x = 0; x < cells.size(); ++x) {
    if (cells[x].hasFinite())
      spans += barPath(x, 1, yOf(cells[x].max), yOf(cells[x].min) - yOf(cells[x].max) + kThinnest);
    if (cells[x].hasNan || cells[x].hasInfinity) rules += barPath(x, 1, 0, kFigureHeight);
  }
  return svgAround(cells.size(), "values along the rows",
                   fmt::format(R"(<path d="{}"/><path class="error" d="{}"/>)", spans, rules));
}

std::string pictureImg(const Picture& picture) {
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
  const std::string png = pngOf(picture);
  std::string text(Base64(png.begin()), Base64(png.end()));
  return R"(<img alt="frames" src="data:image/png;base64,)" + text.append((4 - text.size() % 4) % 4, '=') + "\">";
}

}  // namespace tdscope
