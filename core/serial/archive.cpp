#include "core/serial/archive.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/serial/json.h"

namespace tdscope {

ArchiveReader ArchiveReader::trusting(std::string_view bytes) {
  ArchiveReader reader(bytes);
  reader.m_isTrusting = true;
  return reader;
}

void ArchiveReader::refuse(std::string_view reason) {
  throw Error(ErrorKind::Format, "a message is malformed: " + std::string(reason));
}

std::string_view ArchiveReader::readBytes(std::size_t count) {
  if (count > m_rest.size()) refuse("it ends too early");
  return std::exchange(m_rest, m_rest.substr(count)).substr(0, count);
}

std::uint8_t ArchiveReader::readChoice(std::size_t choices) {
  const auto chosen = read<std::uint8_t>();
  if (chosen >= choices) refuse("it has a value of no known kind");
  return chosen;
}

std::size_t ArchiveReader::readCount(std::size_t itemBytes) {
  const auto count = read<std::uint64_t>();
  if (count > m_rest.size()) refuse("it ends too early");
  m_listBytes += count * itemBytes;
  if (!m_isTrusting && m_listBytes > kMostListBytes)
    throw Error(ErrorKind::Refused, "a message is past the limit of " + formatBytes(kMostListBytes) + " of memory");
  return count;
}

void Encoding<Json>::write(ArchiveWriter& writer, const Json& json) { writer.write(json.m_value); }
void Encoding<Json>::read(ArchiveReader& reader, Json& json) { reader.readInto(json.m_value); }

}  // namespace tdscope
