#pragma once
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tdscope {

enum class ErrorKind : std::uint8_t {
  Argument,      ///< The caller's key, index or option makes no sense here.
  Format,        ///< A file does not hold what its format promises.
  Io,            ///< The system failed to read or write.
  NoSuchKey,     ///< The caller's key names nothing.
  NoSuchFile,    ///< The path that was to be opened leads to nothing.
  Refused,       ///< Possible, but unsafe or past a limit.
  Unavailable,   ///< A device, or a leaf's values, cannot be had.
  Unsupported,   ///< The data is valid, but of a kind that tdscope does not read.
  Lossy,         ///< An output would lose data, and that was not allowed. The cause has a line for each kind of loss.
  Disconnected,  ///< The machine that has the dataset cannot be reached, or no longer.
};

/// The one failure the core reports. what() reads "file: key: cause", less the parts that are empty.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, std::string cause, std::string file = {}, std::string key = {});

  [[nodiscard]] ErrorKind kind() const { return m_kind; }
  [[nodiscard]] const std::string& cause() const { return m_cause; }
  [[nodiscard]] const std::string& file() const { return m_file; }
  [[nodiscard]] const std::string& key() const { return m_key; }

  /// The same error, naming `file` unless it names one already.
  [[nodiscard]] Error inFile(const std::string& file) const;
  /// The same error, naming `key` unless it names a file or key already.
  [[nodiscard]] Error atKey(const std::string& key) const;

 private:
  ErrorKind m_kind;
  std::string m_cause;
  std::string m_file;
  std::string m_key;
};

/// Thrown out of a blocking function once its Job is stopped.
class Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

/// An Io error for the errno value `code`: "file: cannot `action`: reason".
[[nodiscard]] Error systemError(int code, std::string_view action, const std::string& file = {});

}  // namespace tdscope
