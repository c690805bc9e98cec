#include "core/base/error.h"

#include <system_error>
#include <utility>

namespace tdscope {
namespace {

std::string messagePart(const std::string& part) { return part.empty() ? part : part + ": "; }

}  // namespace

Error::Error(ErrorKind kind, std::string cause, std::string file, std::string key)
    : std::runtime_error(messagePart(file) + messagePart(key) + cause),
      m_kind(kind),
      m_cause(std::move(cause)),
      m_file(std::move(file)),
      m_key(std::move(key)) {}

Error Error::inFile(const std::string& file) const {
  return m_file.empty() ? Error(m_kind, m_cause, file, m_key) : *this;
}

Error Error::atKey(const std::string& key) const {
  return m_file.empty() && m_key.empty() ? Error(m_kind, m_cause, {}, key) : *this;
}

Error systemError(int code, std::string_view action, const std::string& file) {
  return {ErrorKind::Io, "cannot " + std::string(action) + ": " + std::generic_category().message(code), file};
}

}  // namespace tdscope
