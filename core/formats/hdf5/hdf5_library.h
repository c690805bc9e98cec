#pragma once
#include <hdf5.h>

#include <mutex>
#include <string>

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
  Hdf5Handle(const Hdf5Handle&) = delete;
  Hdf5Handle& operator=(const Hdf5Handle&) = delete;
  ~Hdf5Handle();

  operator hid_t() const { return m_id; }

 private:
  hid_t m_id;
};

}  // namespace tdscope
