#pragma once
#include <cstring>
#include <string>

#include "core/base/job.h"
#include "core/tensor/sources/source.h"

namespace tdscope {

/// A pickle's bytes, taken from the front. What is skipped is never read, so array data costs nothing. Every member
/// throws Error at the end of the file, and Cancelled.
class PickleInput {
 public:
  PickleInput(SourcePtr file, std::int64_t byteOffset, const Job& job)
      : m_file(std::move(file)), m_job(job), m_bufferOffset(byteOffset) {}

  [[nodiscard]] std::int64_t offset() const { return m_bufferOffset + static_cast<std::int64_t>(m_at); }

  /// These two last until the next call.
  std::string_view take(std::size_t count) {
    if (count > m_buffer.size() - m_at) refill(count);
    m_at += count;
    return {m_buffer.data() + m_at - count, count};
  }
  std::string_view line();

  /// Returns where those bytes lie.
  Range skip(std::uint64_t count);

  template <typename T>
  T number() {
    T value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  void requireLeft(std::uint64_t count) const;
  void refill(std::size_t count);

  SourcePtr m_file;
  const Job& m_job;
  std::string m_buffer;
  std::int64_t m_bufferOffset;
  std::size_t m_at = 0;
};

/// What protocol 0 writes for a str of Python 2, which is its repr(), and for any other, which is Latin-1 with \u
/// escapes. The second comes back as UTF-8.
[[nodiscard]] std::string unescapedBytes(std::string_view line);
[[nodiscard]] std::string unescapedText(std::string_view line);

}  // namespace tdscope
