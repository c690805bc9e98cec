#pragma once
#include <mutex>
#include <string>
#include <utility>

#include "core/formats/hdf5/hdf5_symbols.h"

namespace tdscope {

/// Held around every use of libhdf5, which is not safe on several threads unless it was built to be.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lockHdf5();

/// Throws Error, with the library's own reason, if `result` is negative. Call with the lock held.
void checkHdf5(std::int64_t result, const char* action);

/// Owns an identifier of any kind.
class Hdf5Handle {
 public:
  /// Throws as checkHdf5() does.
  Hdf5Handle(hid_t id, const char* action);
  Hdf5Handle(Hdf5Handle&& other) noexcept : m_id(std::exchange(other.m_id, H5I_INVALID_HID)) {}
  Hdf5Handle(const Hdf5Handle&) = delete;
  Hdf5Handle& operator=(const Hdf5Handle&) = delete;
  ~Hdf5Handle();

  operator hid_t() const { return m_id; }

 private:
  hid_t m_id;
};

// Call these with the lock held.

/// To read, and with no lock on the file: a viewer must not keep a writer out. One that a SWMR writer has is opened as
/// its reader. Throws Error.
[[nodiscard]] Hdf5Handle openHdf5File(const std::string& path);
/// A new property list of that kind, under which no link leads to another file; or a negative identifier.
[[nodiscard]] hid_t hdf5AccessWithinFile(hid_t kind);
/// Bytes that tell two types apart. Throws Error.
[[nodiscard]] std::string encodedHdf5Type(hid_t type);

}  // namespace tdscope
