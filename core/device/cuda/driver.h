#pragma once
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/base/function_ref.h"
#include "core/base/loaded_library.h"

namespace tdscope {

/// The few functions of the CUDA driver API that we use, declared here so that building needs no toolkit.
struct CudaDriver {
  using Result = int;
  using Pointer = std::uint64_t;  // an address on the device
  using Context = void*;
  using Stream = void*;
  using Event = void*;
  using IpcHandle = std::array<char, 64>;

  static constexpr unsigned kStreamNonBlocking = 1;
  static constexpr unsigned kEventWithoutTiming = 2;
  static constexpr unsigned kRegisterReadOnlyAndMapped = 8U | 2U;
  static constexpr unsigned kIpcLazyPeerAccess = 1;
  static constexpr int kPointerMemoryType = 2;
  static constexpr int kPointerDeviceOrdinal = 9;
  static constexpr unsigned kMemoryTypeHost = 1;
  static constexpr unsigned kMemoryTypeDevice = 2;
  static constexpr int kDeviceComputeMode = 20;
  static constexpr int kDeviceRegistersHostMemory = 99;
  static constexpr int kDeviceRegistersReadOnly = 113;

  /// Loads and starts libcuda.so.1, or the library named by TDSCOPE_CUDA_DRIVER. Throws Error, saying why it cannot.
  [[nodiscard]] static const CudaDriver& instance();
  /// Null unless this process has started the driver already. Starting it would make the process unable to fork.
  [[nodiscard]] static const CudaDriver* ifStarted();
  /// Throws Error, with the driver's own words, unless `result` is success.
  void check(Result result, std::string_view action) const;

  /// Tests put one before every call, to count calls and to make one fail, on a real driver too.
  using Interceptor = Result (*)(std::string_view name, FunctionRef<Result()> call);
  static inline std::atomic<Interceptor> interceptor{nullptr};

  template <typename... Arguments>
  struct Call {
    Call(const LoadedLibrary& from, const char* symbol)
        : name(symbol), function(from.find<Result(Arguments...)>(symbol)) {}
    Result operator()(Arguments... arguments) const {
      const auto call = [&] { return function(arguments...); };
      const Interceptor before = interceptor.load();
      return before != nullptr ? before(name, call) : call();
    }
    const char* name;
    Result (*function)(Arguments...);
  };

  LoadedLibrary library;
  Call<unsigned> init{library, "cuInit"};
  Call<Result, const char**> errorString{library, "cuGetErrorString"};
  Call<int*> deviceCount{library, "cuDeviceGetCount"};
  Call<int*, int> device{library, "cuDeviceGet"};
  Call<char*, int, int> deviceName{library, "cuDeviceGetName"};
  Call<std::size_t*, int> totalMemory{library, "cuDeviceTotalMem_v2"};
  Call<int*, int, int> deviceAttribute{library, "cuDeviceGetAttribute"};
  Call<Context*, int> retainContext{library, "cuDevicePrimaryCtxRetain"};
  Call<Context> pushContext{library, "cuCtxPushCurrent_v2"};
  Call<Context*> popContext{library, "cuCtxPopCurrent_v2"};
  Call<> awaitContext{library, "cuCtxSynchronize"};
  Call<std::size_t*, std::size_t*> memoryInfo{library, "cuMemGetInfo_v2"};
  Call<Pointer*, std::size_t> allocate{library, "cuMemAlloc_v2"};
  Call<Pointer> free{library, "cuMemFree_v2"};
  Call<void**, std::size_t, unsigned> allocatePinned{library, "cuMemHostAlloc"};
  Call<void*> freePinned{library, "cuMemFreeHost"};
  Call<void*, std::size_t, unsigned> registerHost{library, "cuMemHostRegister_v2"};
  Call<void*> unregisterHost{library, "cuMemHostUnregister"};
  Call<Pointer*, void*, unsigned> pointerOfHost{library, "cuMemHostGetDevicePointer_v2"};
  Call<Stream*, unsigned> createStream{library, "cuStreamCreate"};
  Call<Stream> destroyStream{library, "cuStreamDestroy_v2"};
  Call<Stream> awaitStream{library, "cuStreamSynchronize"};
  Call<Event*, unsigned> createEvent{library, "cuEventCreate"};
  Call<Event> destroyEvent{library, "cuEventDestroy_v2"};
  Call<Event, Stream> recordEvent{library, "cuEventRecord"};
  Call<Event> awaitEvent{library, "cuEventSynchronize"};
  Call<Pointer, const void*, std::size_t, Stream> uploadAsync{library, "cuMemcpyHtoDAsync_v2"};
  Call<void*, Pointer, std::size_t, Stream> downloadAsync{library, "cuMemcpyDtoHAsync_v2"};
  Call<void*, Pointer, std::size_t> download{library, "cuMemcpyDtoH_v2"};
  Call<void*, int, Pointer> pointerAttribute{library, "cuPointerGetAttribute"};
  Call<Pointer*, std::size_t*, Pointer> allocationOf{library, "cuMemGetAddressRange_v2"};
  Call<IpcHandle*, Pointer> exportMemory{library, "cuIpcGetMemHandle"};
  Call<Pointer*, IpcHandle, unsigned> importMemory{library, "cuIpcOpenMemHandle_v2"};
  Call<Pointer> closeImported{library, "cuIpcCloseMemHandle"};

  /// kMemoryTypeHost for pinned and registered memory, kMemoryTypeDevice, or 0 for an address that it does not know.
  [[nodiscard]] unsigned memoryTypeOf(Pointer address) const;
};

[[nodiscard]] inline const CudaDriver& cuda() { return CudaDriver::instance(); }

}  // namespace tdscope
