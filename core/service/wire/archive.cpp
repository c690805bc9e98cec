#include "core/service/wire/archive.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/service/wire/pixel_codec.h"

namespace tdscope {
namespace {

/// What a Json may hold. On the wire each goes by its place here, and null by the place after the last.
using JsonKinds =
    std::tuple<double, std::int64_t, bool, std::uint64_t, std::string, Json::Array, Json::Object, Json::LongInteger>;

template <std::uint8_t Kind>
void writeJsonFrom(WireWriter& writer, const Json& json) {
  if constexpr (Kind == std::tuple_size_v<JsonKinds>) {
    writer.write(Kind);
  } else if (const auto* value = json.as<std::tuple_element_t<Kind, JsonKinds>>()) {
    writer.write(Kind);
    writer.write(*value);
  } else {
    writeJsonFrom<Kind + 1>(writer, json);
  }
}

template <std::uint8_t Kind>
Json readJsonFrom(WireReader& reader, std::uint8_t kind) {
  if constexpr (Kind == std::tuple_size_v<JsonKinds>) {
    return {};
  } else {
    if (kind != Kind) return readJsonFrom<Kind + 1>(reader, kind);
    return Json(reader.read<std::tuple_element_t<Kind, JsonKinds>>());
  }
}

/// A cell's lowest and highest value, and a byte of flags.
constexpr std::size_t kCellBytes = 2 * sizeof(double) + 1;

}  // namespace

void WireWriter::write(const std::string& text) {
  write(std::uint64_t{text.size()});
  m_bytes += text;
}

void WireWriter::write(const Shape& shape) {
  write(static_cast<std::uint8_t>(shape.size()));
  for (const std::int64_t size : shape) write(size);
}

void WireWriter::write(const Handle& handle) {
  if (handle.id() != 0) m_handles.noteSent(handle);
  write(handle.id());
}

void WireWriter::write(const Json& json) { writeJsonFrom<0>(*this, json); }

void WireWriter::write(const std::vector<Extremes>& cells) {
  // All first bytes, then all second ones, and so on. Exponents then lie together, and so do the zeros of a float32.
  write(std::uint64_t{cells.size()});
  m_bytes.resize(m_bytes.size() + cells.size() * kCellBytes);
  char* const planes = m_bytes.data() + m_bytes.size() - cells.size() * kCellBytes;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::array<char, kCellBytes> bytes{};
    std::memcpy(bytes.data(), &cells[i].min, sizeof(double));
    std::memcpy(bytes.data() + sizeof(double), &cells[i].max, sizeof(double));
    bytes.back() = static_cast<char>((cells[i].hasNan ? 1 : 0) | (cells[i].hasInfinity ? 2 : 0));
    for (std::size_t plane = 0; plane < kCellBytes; ++plane) planes[plane * cells.size() + i] = bytes[plane];
  }
}

void WireWriter::write(const Pixels& pixels) {
  write(pixels.width);
  write(pixels.height);
  write(pixels.isLossy);
  write(encodePixels(pixels));
}

void WireReader::refuse(std::string_view reason) {
  throw Error(ErrorKind::Format, "a message is malformed: " + std::string(reason));
}

std::string_view WireReader::take(std::size_t byteSize) {
  if (byteSize > bytesLeft()) refuse("it ends too early");
  return std::string_view(m_bytes).substr(std::exchange(m_at, m_at + byteSize), byteSize);
}

std::uint8_t WireReader::readChoice(std::size_t choices) {
  const auto chosen = read<std::uint8_t>();
  if (chosen >= choices) refuse("it has a value of no known kind");
  return chosen;
}

std::size_t WireReader::readCount(std::size_t itemBytes) {
  const auto count = read<std::uint64_t>();
  if (count > bytesLeft()) refuse("it ends too early");
  m_listBytes += count * itemBytes;
  if (m_listBytes > kMostListBytes)
    throw Error(ErrorKind::Refused, "a message is past the limit of " + formatBytes(kMostListBytes) + " of memory");
  return count;
}

void WireReader::load(std::string& text) { text = take(read<std::uint64_t>()); }

void WireReader::load(Shape& shape) {
  shape.resize(readChoice(kMaxRank + 1));
  for (std::int64_t& size : shape) load(size);
  if (!isWellFormed(shape)) refuse("it has a shape that no tensor can have");
}

void WireReader::load(Handle& handle) {
  const auto id = read<std::uint64_t>();
  handle = id == 0 ? Handle() : m_handles.received(id);
}

void WireReader::load(Json& json) {
  // A value that was parsed may be nested in a few more.
  if (++m_depth > std::size_t{2} * Json::kMaxDepth) refuse("its values are nested too deeply");
  json = readJsonFrom<0>(*this, readChoice(std::tuple_size_v<JsonKinds> + 1));
  --m_depth;
}

void WireReader::load(std::vector<Extremes>& cells) {
  const std::size_t count = readCount(sizeof(Extremes));
  const std::string_view planes = take(count * kCellBytes);
  cells.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::array<char, kCellBytes> bytes{};
    for (std::size_t plane = 0; plane < kCellBytes; ++plane) bytes[plane] = planes[plane * count + i];
    std::memcpy(&cells[i].min, bytes.data(), sizeof(double));
    std::memcpy(&cells[i].max, bytes.data() + sizeof(double), sizeof(double));
    cells[i].hasNan = (bytes.back() & 1) != 0;
    cells[i].hasInfinity = (bytes.back() & 2) != 0;
  }
}

void WireReader::load(Pixels& pixels) {
  load(pixels.width);
  load(pixels.height);
  load(pixels.isLossy);
  if (!decodePixels(take(read<std::uint64_t>()), pixels)) refuse("it has a picture that cannot be decoded");
}

}  // namespace tdscope
