#include "core/formats/hdf5/hdf5_elsewhere.h"

#include <array>
#include <climits>

#include "core/formats/hdf5/hdf5_chunks.h"
#include "core/tensor/chunks/tiles.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

/// A selection within `shape`; empty unless it is one box.
std::optional<Tile> selectedBox(hid_t space, const Shape& shape) {
  if (H5Sget_select_type(space) == H5S_SEL_ALL) return Tile{Shape(shape.size()), shape};
  std::array<hsize_t, H5S_MAX_RANK> first{};
  std::array<hsize_t, H5S_MAX_RANK> last{};
  if (std::cmp_not_equal(H5Sget_simple_extent_dims(space, nullptr, nullptr), shape.size()) ||
      H5Sget_select_bounds(space, first.data(), last.data()) < 0)
    return std::nullopt;
  Tile box;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (std::cmp_greater_equal(last[i], shape[i]) || first[i] > last[i]) return std::nullopt;
    box.corner.push_back(static_cast<std::int64_t>(first[i]));
    box.shape.push_back(static_cast<std::int64_t>(last[i] - first[i] + 1));
  }
  return H5Sget_select_npoints(space) == elementCount(box.shape) ? std::optional(box) : std::nullopt;
}

template <typename Getter>
std::string sourceName(Getter& get, hid_t creation, std::size_t mapping) {
  std::string name(PATH_MAX, '\0');
  checkHdf5(get(creation, mapping, name.data(), name.size()), "read a virtual dataset's source");
  name.resize(std::min(name.find('\0'), name.size()));
  return name;
}

}  // namespace

SourcePtr externalElements(const Hdf5Column& column, hid_t creation, std::int64_t itemSize, Hdf5Files& files) {
  std::vector<Tensor> parts;
  std::int64_t left = checkedByteSize(column.shape, itemSize);
  for (unsigned i = 0; left > 0 && std::cmp_less(i, H5Pget_external_count(creation)); ++i) {
    std::array<char, PATH_MAX> name{};
    std::int64_t offset = 0;
    hsize_t byteSize = 0;
    checkHdf5(H5Pget_external(creation, i, name.size() - 1, name.data(), &offset, &byteSize), "read a layout");
    const auto file = files.named(*column.place.file, name.data());
    const auto taken = static_cast<std::int64_t>(std::min(byteSize, static_cast<hsize_t>(left)));
    try {
      parts.emplace_back(sliceSource(file->content, offset, taken), DType::UInt8, Shape{taken});
    } catch (const Error& error) {
      throw error.inFile(file->label);
    }
    left -= taken;
  }
  if (parts.size() == 1) return parts.front().source();
  return concatenated(std::move(parts), DType::UInt8, "joined from several files when read").source();
}

std::optional<Tensor> virtualTensor(const Hdf5Column& column, hid_t dataset, const ElementType& type, Hdf5Files& files,
                                    FunctionRef<Node(const Hdf5Place&)> readSource) {
  const Hdf5Handle creation(H5Dget_create_plist(dataset), "read a layout");
  std::size_t count = 0;
  checkHdf5(H5Pget_virtual_count(creation, &count), "read a layout");
  bool isTiled = type.kind == ElementType::Kind::Number && !type.isBigEndian && type.shape.empty();
  std::vector<Tile> tiles;
  // Every source is opened even if the library will read it, to learn whether it is there.
  for (std::size_t i = 0; i < count; ++i) {
    const std::string file = sourceName(H5Pget_virtual_filename, creation, i);
    const std::string name = sourceName(H5Pget_virtual_dsetname, creation, i);
    if ((file + name).find('%') != std::string::npos) {  // a pattern, for as many as exist
      isTiled = false;
      continue;
    }
    const Node source =
        readSource(files.follow({file == "." ? column.place.file : files.named(*column.place.file, file), ""}, name));
    source.throwIfDamaged();
    if (const auto* opaque = source.as<Opaque>())
      throw Error(ErrorKind::Unsupported, "its source is not read: " + opaque->description);
    const auto* values = source.as<Tensor>();
    isTiled = isTiled && values != nullptr && values->dtype() == type.dtype;
    if (!isTiled) continue;
    const auto from =
        selectedBox(Hdf5Handle(H5Pget_virtual_srcspace(creation, i), "read a selection"), values->shape());
    auto to = selectedBox(Hdf5Handle(H5Pget_virtual_vspace(creation, i), "read a selection"), column.shape);
    isTiled = from && to && elementCount(from->shape) == elementCount(to->shape);
    if (!from || !to || !isTiled) continue;
    to->open = [part = reshaped(boxOf(*values, from->corner, from->shape), to->shape)] { return part; };
    tiles.push_back(std::move(*to));
  }
  if (!isTiled) return std::nullopt;
  return joinedTiles(type.dtype, column.shape, std::move(tiles), hdf5FillValue(dataset),
                     "a virtual dataset, gathered when read");
}

}  // namespace tdscope
