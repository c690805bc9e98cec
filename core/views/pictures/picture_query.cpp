#include "core/views/pictures/picture_query.h"

#include "core/scan/leaf_inputs.h"
#include "core/scan/result_cache.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/reading/region_reader.h"
#include "core/views/pictures/encoded_pictures.h"
#include "core/views/subject.h"
#include "core/vocabulary/tensors/scalar.h"

namespace tdscope {
namespace {

/// The requested frames, and how to draw them.
struct Framed {
  Tensor values;
  PictureStyle style;
  bool isDecoded = false;
};

struct PixelLayoutOf {
  using Result = PixelLayout;
};

Framed frame(const Dataset& dataset, const PictureRequest& request, const Job& job) {
  if (const Node node = resolve(dataset, request.selection); holdsEncodedPictures(node)) {
    const Tensor pictures = decodePictures(node, request.frames, request.mostSide, job);
    return {pictures,
            {.layout = PixelLayout::ChannelsLast,
             .mostTiles = pictures.size(0),
             .mostSide = request.mostSide,
             .aspect = request.aspect},
            true};
  }
  ScanContext context(dataset, job);
  const LeafInput leaf = LeafInput::of(dataset, request.selection);
  const Tensor& values = leaf.resolve(context);
  const auto detect = [&] {
    return values.rank() < 2 ? PixelLayout::Grey
                             : detectLayout(values, describe(dataset, request.selection).featureRank);
  };
  Framed framed{values,
                {.layout = request.layout ? *request.layout
                                          : *cachedResult(CachedScan(context, Scan{leaf, PixelLayoutOf()}).memoryKey(),
                                                          job, detect),
                 .mostSide = request.mostSide,
                 .aspect = request.aspect}};
  PixelLayout& layout = framed.style.layout;
  if (framed.values.rank() <= pictureRank(layout)) return framed;
  framed.values = framed.values[{request.frames}];
  if (framed.values.size(0) <= 1) return framed;

  Index firstOfEach(framed.values.rank() - pictureRank(layout), 0);
  firstOfEach.front() = Slice{};
  if (layout == PixelLayout::FramesLast) {
    firstOfEach.insert(firstOfEach.end(), {Ellipsis{}, Slice{0, 1}});
    layout = PixelLayout::ChannelsLast;
  } else if (layout == PixelLayout::ColourFrames) {
    firstOfEach.emplace_back(Slice{0, 3});
    layout = PixelLayout::ChannelsFirst;
  }
  framed.values = framed.values[firstOfEach];
  framed.style.mostTiles = framed.values.size(0);
  return framed;
}

std::optional<ValueRange> blackAndWhite(const Dataset& dataset, const PictureRequest& request, const Framed& framed,
                                        const Job& job) {
  const DType dtype = framed.values.dtype();
  if (framed.isDecoded)
    return naturalPixelRange(dtype, std::nullopt);  // the leaf's own bytes say nothing of its pixels
  const bool automatic = request.range.mode == RangeMode::Automatic;
  if (const auto fixed = naturalPixelRange(dtype, std::nullopt); fixed && automatic) return fixed;
  const auto range = queryRange(dataset, {request.selection, request.range}, job);
  return automatic ? naturalPixelRange(dtype, range) : range;
}

}  // namespace

Picture queryPicture(const Dataset& dataset, const PictureRequest& request, const Job& job) {
  Framed framed = frame(dataset, request, job);
  framed.style.range = blackAndWhite(dataset, request, framed, job);
  return drawPictures(framed.values, framed.style);
}

Picture queryDetail(const Dataset& dataset, const DetailRequest& request, const Job& job) {
  const auto& [picture, ys, xs] = request;
  const Framed framed = frame(dataset, picture, job);
  const Tensor part =
      asTiles(framed.values, framed.style.layout)[{0, Slice{ys.begin, ys.end}, Slice{xs.begin, xs.end}}];
  return drawPictures(part, {PixelLayout::ChannelsLast, blackAndWhite(dataset, picture, framed, job)});
}

std::vector<std::string> queryPixel(const Dataset& dataset, const PixelRequest& request, const Job& job) {
  const auto& [picture, place] = request;
  const Framed framed = frame(dataset, picture, job);
  const Tensor pixel = asTiles(framed.values, framed.style.layout)[{place.tile, place.y, place.x}];
  const std::vector<std::byte> bytes = readAll(pixel);
  std::vector<std::string> channels;
  for (std::size_t at = 0; at < bytes.size(); at += static_cast<std::size_t>(itemBytes(pixel.dtype())))
    channels.push_back(formatScalar(loadScalar(pixel.dtype(), &bytes[at])));
  return channels;
}

}  // namespace tdscope
