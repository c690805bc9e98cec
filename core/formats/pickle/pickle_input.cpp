#include "core/formats/pickle/pickle_input.h"

#include <boost/locale/encoding_utf.hpp>

#include <charconv>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file_tree.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

/// Takes up to so many hexadecimal digits from the front.
std::uint32_t takeHex(std::string_view& text, std::size_t digits) {
  std::uint32_t value = 0;
  digits = std::min(digits, text.size());
  std::from_chars(text.data(), text.data() + digits, value, 16);
  text.remove_prefix(digits);
  return value;
}

char takeByte(std::string_view& text) { return std::exchange(text, text.substr(1)).front(); }

}  // namespace

void PickleInput::requireLeft(std::uint64_t count) const {
  if (std::cmp_greater(count, m_file->byteSize() - offset())) throw Error(ErrorKind::Format, "the pickle is truncated");
}

void PickleInput::refill(std::size_t count) {
  m_job.checkpoint();
  requireLeft(count);
  // It reads further ahead the longer it has gone without a skip.
  const std::int64_t ahead = std::clamp(2 * std::ssize(m_buffer), 4 * kKiB, 256 * kKiB);
  const std::int64_t first = offset();
  m_buffer =
      readBytes(m_file, first, std::min(std::max(ahead, static_cast<std::int64_t>(count)), m_file->byteSize() - first));
  m_bufferOffset = first;
  m_at = 0;
}

std::string_view PickleInput::line() {
  while (true) {
    if (const std::size_t end = m_buffer.find('\n', m_at); end != std::string::npos) {
      const std::string_view whole = take(end + 1 - m_at);
      return whole.substr(0, whole.size() - 1);
    }
    const std::size_t seen = m_buffer.size() - m_at;
    if (seen > kMaxMetadataBytes)
      throw Error(ErrorKind::Refused, "a line of the pickle is past the limit of " + formatBytes(kMaxMetadataBytes));
    requireLeft(seen + 1);
    refill(std::min(2 * seen + 1, static_cast<std::size_t>(m_file->byteSize() - offset())));
  }
}

Range PickleInput::skip(std::uint64_t count) {
  requireLeft(count);
  const Range bytes = Range{0, static_cast<std::int64_t>(count)}.shifted(offset());
  if (count <= m_buffer.size() - m_at) {
    m_at += count;
  } else {
    m_buffer.clear();
    m_bufferOffset = bytes.end;
    m_at = 0;
  }
  return bytes;
}

std::string unescapedBytes(std::string_view line) {
  line = line.size() < 2 ? "" : line.substr(1, line.size() - 2);  // less its quotes
  std::string bytes;
  while (!line.empty()) {
    const bool isEscaped = line.size() > 1 && line.front() == '\\';
    if (isEscaped) line.remove_prefix(1);
    const char next = takeByte(line);
    switch (isEscaped ? next : '\0') {
      case 'x': bytes += static_cast<char>(takeHex(line, 2)); break;
      case 'n': bytes += '\n'; break;
      case 'r': bytes += '\r'; break;
      case 't': bytes += '\t'; break;
      default: bytes += next;
    }
  }
  return bytes;
}

std::string unescapedText(std::string_view line) {
  std::u32string text;
  while (!line.empty()) {
    const std::size_t digits = line.starts_with("\\u") ? 4 : (line.starts_with("\\U") ? 8 : 0);
    if (digits > 0) line.remove_prefix(2);
    text += static_cast<char32_t>(digits > 0 ? takeHex(line, digits) : static_cast<unsigned char>(takeByte(line)));
  }
  return boost::locale::conv::utf_to_utf<char>(text);
}

}  // namespace tdscope
