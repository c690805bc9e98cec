#pragma once
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace tdscope {

/// Takes little-endian fields from the front of some bytes. Running past the end throws Error.
class ByteCursor {
 public:
  /// `what` names the bytes in that error: "the zip directory".
  ByteCursor(std::string_view bytes, const char* what) : m_rest(bytes), m_what(what) {}

  [[nodiscard]] std::string_view rest() const { return m_rest; }

  std::string_view take(std::uint64_t count) {
    if (count > m_rest.size()) throw Error(ErrorKind::Format, std::string(m_what) + " is truncated");
    const std::string_view taken = m_rest.substr(0, count);
    m_rest.remove_prefix(count);
    return taken;
  }

  template <typename T>
  T number() {
    T value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  std::string_view m_rest;
  const char* m_what;
};

template <typename T>
void appendNumber(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace tdscope
