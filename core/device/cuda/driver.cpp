#include "core/device/cuda/driver.h"

#include <fmt/format.h>

#include <cstdlib>

#include "core/base/error.h"

namespace tdscope {
namespace {

const char* driverName() {
  const char* chosen = std::getenv("TDSCOPE_CUDA_DRIVER");
  return chosen != nullptr ? chosen : "libcuda.so.1";
}

}  // namespace

const CudaDriver& CudaDriver::instance() {
  static const CudaDriver driver = [] {
    CudaDriver loaded{LoadedLibrary(driverName(), "no NVIDIA driver is installed")};
    loaded.check(loaded.init(0), "start");
    return loaded;
  }();
  return driver;
}

const CudaDriver* CudaDriver::ifStarted() {
  if (!LoadedLibrary::isLoaded(driverName())) return nullptr;
  try {
    int count = 0;
    return LoadedLibrary(driverName(), "").find<Result(int*)>("cuDeviceGetCount")(&count) == 0 ? &instance() : nullptr;
  } catch (const Error&) {
    return nullptr;  // it is too old
  }
}

unsigned CudaDriver::memoryTypeOf(Pointer address) const {
  unsigned type = 0;
  return pointerAttribute(&type, kPointerMemoryType, address) == 0 ? type : 0;
}

void CudaDriver::check(Result result, std::string_view action) const {
  if (result == 0) return;
  const char* text = nullptr;
  errorString(result, &text);
  throw Error(ErrorKind::Unavailable,
              fmt::format("CUDA cannot {}: {} (error {})", action, text != nullptr ? text : "no reason given", result));
}

}  // namespace tdscope
