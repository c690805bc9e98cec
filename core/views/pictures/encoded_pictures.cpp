#include "core/views/pictures/encoded_pictures.h"

#include <fmt/format.h>
#include <png.h>
#include <turbojpeg.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/tensor/copy.h"
#include "core/tensor/create.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/reading/strided_copy.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/generated.h"
#include "core/vocabulary/results/picture_coding.h"

namespace tdscope {
namespace {

constexpr std::int64_t kMostPicturePixels = 100'000'000;
constexpr std::int64_t kLongestPictureFile = 256 * kMiB;

std::int64_t pictureCount(const Node& node) {
  const auto* jagged = node.as<Jagged>();
  return jagged != nullptr ? jagged->count() : (node.values()->rank() == 2 ? node.values()->size(0) : 1);
}

Tensor pictureFile(const Node& node, std::int64_t row) {
  if (const auto* jagged = node.as<Jagged>()) return jagged->component(row);
  return node.values()->rank() == 2 ? (*node.values())[{row}] : *node.values();
}

std::optional<PictureCoding> codingOf(std::span<const std::byte> file) {
  return pictureCodingOf({reinterpret_cast<const char*>(file.data()), file.size()});
}

Tensor blankPicture(std::int64_t height, std::int64_t width, std::int64_t channels) {
  if (height <= 0 || width <= 0 || height * width > kMostPicturePixels) {
    throw Error(ErrorKind::Refused, fmt::format("a picture of {} by {} is empty, or past the limit of {} pixels", width,
                                                height, formatCount(kMostPicturePixels)));
  }
  return fullTensor(DType::UInt8, {height, width, channels}, 0);
}

Tensor decodeJpeg(std::span<const std::byte> file) {
  const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
  if (!decoder) throw std::bad_alloc();
  const auto check = [&](int status) {
    if (status != 0)
      throw Error(ErrorKind::Format, fmt::format("its JPEG cannot be decoded: {}", tjGetErrorStr2(decoder.get())));
  };
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int colours = 0;
  check(tjDecompressHeader3(decoder.get(), bytes, file.size(), &width, &height, &subsampling, &colours));
  const bool isGrey = colours == TJCS_GRAY;
  Tensor picture = blankPicture(height, width, isGrey ? 1 : 3);
  check(tjDecompress2(decoder.get(), bytes, file.size(),
                      reinterpret_cast<unsigned char*>(writableBytes(picture).data()), width, 0, height,
                      isGrey ? TJPF_GRAY : TJPF_RGB, TJFLAG_LIMITSCANS));
  return picture;
}

Tensor decodePng(std::span<const std::byte> file) {
  png_image image{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, decltype(&png_image_free)> owner(&image, png_image_free);
  const auto check = [&](int succeeded) {
    if (succeeded == 0)
      throw Error(ErrorKind::Format,
                  fmt::format("its PNG cannot be decoded: {}", static_cast<const char*>(image.message)));
  };
  check(png_image_begin_read_from_memory(&image, file.data(), file.size()));
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // so that 16 bits, as in a depth map, are only scaled
  const bool hasAlpha = (image.format & PNG_FORMAT_FLAG_ALPHA) != 0;
  image.format = hasAlpha ? PNG_FORMAT_RGBA : image.format & PNG_FORMAT_FLAG_COLOR;
  Tensor picture = blankPicture(image.height, image.width, PNG_IMAGE_PIXEL_CHANNELS(image.format));
  check(png_image_finish_read(&image, nullptr, writableBytes(picture).data(), 0, nullptr));
  return picture;
}

Tensor decodePicture(const Tensor& file) {
  if (file.byteSize() > kLongestPictureFile)
    throw Error(ErrorKind::Refused, "its picture is past the limit of " + formatBytes(kLongestPictureFile));
  const std::vector<std::byte> bytes = readAll(file);
  const auto coding = codingOf(bytes);
  if (!coding) throw Error(ErrorKind::Format, "it holds no JPEG or PNG");
  return *coding == PictureCoding::Jpeg ? decodeJpeg(bytes) : decodePng(bytes);
}

Tensor thinnedOut(const Tensor& picture, std::int64_t mostSide) {
  const Slice spaced{.step = ceilDiv(std::max(picture.size(0), picture.size(1)), mostSide)};
  return spaced.step == 1 ? picture : clone(picture[{spaced, spaced}]);
}

/// Grey becomes colour, and a picture with no alpha is opaque.
void placePicture(const Tensor& picture, const Tensor& frame) {
  const Tensor place = frame[{Slice{0, picture.size(0)}, Slice{0, picture.size(1)}}];
  for (std::int64_t channel = 0; channel < frame.size(2); ++channel) {
    const Tensor to = place[{Ellipsis{}, channel}];
    if (channel == 3 && picture.size(2) < 4) return fill(to, 255);
    const Tensor from = picture[{Ellipsis{}, std::min(channel, picture.size(2) - 1)}];
    copyStrided(to.source()->memoryToWrite() + to.layout().byteOffset, to.layout().axes,
                from.source()->memory() + from.layout().byteOffset, from.layout().axes, 1);
  }
}

}  // namespace

bool holdsEncodedPictures(const Node& node) {
  constexpr std::int64_t kShortestFile = 64;
  constexpr std::int64_t kMostEmptyRows = 1000;
  const Tensor* values = node.values();
  if (values == nullptr || values->dtype() != DType::UInt8 || values->rank() == 0 || values->rank() > 2) return false;
  try {
    for (std::int64_t row = 0; row < std::min(pictureCount(node), kMostEmptyRows); ++row) {
      const Tensor file = pictureFile(node, row);
      if (file.elementCount() == 0) continue;
      return file.elementCount() >= kShortestFile && codingOf(readRegion(file, {0, kPictureMagicBytes}));
    }
  } catch (const Error&) {
    return false;  // the view that is shown instead says why
  }
  return false;
}

Tensor decodedLazily(const Node& node, const Key& key) {
  const auto* jagged = node.as<Jagged>();
  const auto starts = jagged != nullptr ? jagged->starts() : nullptr;
  const Tensor files = reshaped(*node.values(), {node.values()->elementCount()});
  const std::int64_t count = pictureCount(node);
  const Shape each = decodePicture(pictureFile(node, 0)).shape();
  const auto decode = [=](Range rows, std::span<std::byte> out) {
    const auto startOf = [&](std::int64_t row) {
      return starts ? (*starts)[static_cast<std::size_t>(row)] : row * (files.size(0) / count);
    };
    const Tensor some = clone(files[{Slice{startOf(rows.begin), startOf(rows.end)}}]);
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      try {
        const Tensor picture =
            decodePicture(some[{Slice{startOf(row) - startOf(rows.begin), startOf(row + 1) - startOf(rows.begin)}}]);
        if (picture.shape() != each) throw Error(ErrorKind::Format, "its picture is not of the first one's size");
        std::ranges::copy(writableBytes(picture), out.begin() + (row - rows.begin) * picture.byteSize());
      } catch (const Error& error) {
        throw Error(error.kind(), fmt::format("row {}: {}", row, error.cause()), error.file(), formatKey(key));
      }
    }
  };
  return generated(DType::UInt8, withLeading(leadingSizes(each, each[2] == 1 ? 2 : 3), 0, {count}), decode,
                   "decoded when read");
}

Tensor decodePictures(const Node& node, const Slice& rows, std::int64_t mostSide, const Job& job) {
  const Layout picked = pickedPositions(rows, pictureCount(node));
  const std::int64_t count = picked.elementCount();
  if (count == 1) {
    try {
      return decodePicture(pictureFile(node, picked.byteOffset))[{NewAxis{}}];
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("row {}: {}", picked.byteOffset, error.cause()), error.file(), error.key());
    }
  }
  const std::int64_t sideEach =
      std::max<std::int64_t>(mostSide / std::max<std::int64_t>(std::llround(std::sqrt(count)), 1), 1);
  std::vector<std::optional<Tensor>> pictures(static_cast<std::size_t>(count));
  parallelFor(pictures.size(), [&](std::size_t i) {
    job.checkpoint();
    try {
      pictures[i] =
          thinnedOut(decodePicture(pictureFile(node, picked.offsetOf(static_cast<std::int64_t>(i)))), sideEach);
    } catch (const Error&) {
      pictures[i].reset();  // picking its row says why
    }
  });
  Shape shape{count, 1, 1, 1};
  for (const auto& picture : pictures) {
    for (std::size_t i = 0; picture && i < picture->rank(); ++i)
      shape[i + 1] = std::max(shape[i + 1], picture->size(i));
  }
  Tensor sheet = fullTensor(DType::UInt8, shape, 0);
  for (std::int64_t i = 0; i < count; ++i) {
    if (const auto& picture = pictures[static_cast<std::size_t>(i)]) placePicture(*picture, sheet[{i}]);
  }
  return sheet;
}

}  // namespace tdscope
