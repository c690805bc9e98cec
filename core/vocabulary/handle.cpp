#include "core/vocabulary/handle.h"

#include <atomic>

namespace tdscope {

Error Handle::notHeld() { return {ErrorKind::Argument, "the request names something that this service does not hold"}; }

std::uint64_t Handle::nextId() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

}  // namespace tdscope
