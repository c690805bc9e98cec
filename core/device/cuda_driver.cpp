#include "core/device/cuda_driver.h"

#include <fmt/format.h>

#include <cstdlib>

#include "core/base/error.h"

namespace tdscope {

const CudaDriver& CudaDriver::instance() {
  static const CudaDriver driver = [] {
    const char* chosen = std::getenv("TDSCOPE_CUDA_DRIVER");
    CudaDriver loaded{LoadedLibrary(chosen != nullptr ? chosen : "libcuda.so.1", "no NVIDIA driver is installed")};
    loaded.check(loaded.init(0), "start");
    return loaded;
  }();
  return driver;
}

void CudaDriver::check(Result result, std::string_view action) const {
  if (result == 0) return;
  const char* text = nullptr;
  errorString(result, &text);
  throw Error(ErrorKind::Unavailable,
              fmt::format("CUDA cannot {}: {} (error {})", action, text != nullptr ? text : "no reason given", result));
}

}  // namespace tdscope
