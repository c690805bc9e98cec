#pragma once
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/base/loaded_library.h"

namespace tdscope {

/// The few functions of the CUDA driver API that we use, declared here so that building needs no toolkit.
struct CudaDriver {
  using Result = int;
  using Pointer = std::uint64_t;  // an address on the device
  using Context = void*;
  using Stream = void*;

  static constexpr unsigned kStreamNonBlocking = 1;
  static constexpr int kAttributeMemoryType = 2;
  static constexpr unsigned kMemoryTypeDevice = 2;

  /// Loads and starts libcuda.so.1, or the library named by TDSCOPE_CUDA_DRIVER. Throws Error, saying why it cannot.
  [[nodiscard]] static const CudaDriver& instance();
  /// Throws Error, with the driver's own words, unless `result` is success.
  void check(Result result, std::string_view action) const;

  template <typename... Arguments>
  struct Call {
    Call(const LoadedLibrary& from, const char* name) : function(from.find<Result(Arguments...)>(name)) {}
    Result operator()(Arguments... arguments) const { return function(arguments...); }
    Result (*function)(Arguments...);
  };

  LoadedLibrary library;
  Call<unsigned> init{library, "cuInit"};
  Call<Result, const char**> errorString{library, "cuGetErrorString"};
  Call<int*> deviceCount{library, "cuDeviceGetCount"};
  Call<int*, int> device{library, "cuDeviceGet"};
  Call<char*, int, int> deviceName{library, "cuDeviceGetName"};
  Call<std::size_t*, int> totalMemory{library, "cuDeviceTotalMem_v2"};
  Call<Context*, int> retainContext{library, "cuDevicePrimaryCtxRetain"};
  Call<Context> pushContext{library, "cuCtxPushCurrent_v2"};
  Call<Context*> popContext{library, "cuCtxPopCurrent_v2"};
  Call<std::size_t*, std::size_t*> memoryInfo{library, "cuMemGetInfo_v2"};
  Call<Pointer*, std::size_t> allocate{library, "cuMemAlloc_v2"};
  Call<Pointer> free{library, "cuMemFree_v2"};
  Call<void**, std::size_t, unsigned> allocatePinned{library, "cuMemHostAlloc"};
  Call<Stream*, unsigned> createStream{library, "cuStreamCreate"};
  Call<Stream> awaitStream{library, "cuStreamSynchronize"};
  Call<Pointer, const void*, std::size_t, Stream> uploadAsync{library, "cuMemcpyHtoDAsync_v2"};
  Call<Pointer, unsigned char, std::size_t, Stream> fillAsync{library, "cuMemsetD8Async"};
  Call<void*, Pointer, std::size_t> download{library, "cuMemcpyDtoH_v2"};
  Call<void*, int, Pointer> pointerAttribute{library, "cuPointerGetAttribute"};
};

}  // namespace tdscope
