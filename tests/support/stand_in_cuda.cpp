// A stand-in for libcuda.so.1 with one GPU of 64 MiB. It is as strict as the real driver where a mistake would hide:
// device addresses cannot be read by the host, calls need a current context, asynchronous copies need pinned memory and
// happen only once their stream is awaited, and fresh memory is not zero.

#include <cstdint>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <vector>

namespace {

enum Status { kSuccess = 0, kInvalidValue = 1, kOutOfMemory = 2, kInvalidContext = 201, kIllegalAddress = 700 };
using DevicePointer = std::uint64_t;
using Stream = std::vector<std::function<Status()>>;
constexpr std::size_t kDeviceBytes = std::size_t{64} << 20U;

struct StandInGpu {
  std::mutex mutex;
  std::map<DevicePointer, std::vector<char>> allocations;
  std::list<std::vector<char>> pinned;
  std::list<Stream> streams;
  DevicePointer next = DevicePointer{0xDE} << 56U;
  std::size_t used = 0;

  char* find(DevicePointer pointer, std::size_t length) {
    auto found = allocations.upper_bound(pointer);
    if (found == allocations.begin()) return nullptr;
    --found;
    if (pointer - found->first + length > found->second.size()) return nullptr;
    return found->second.data() + (pointer - found->first);
  }
};

StandInGpu& gpu() {
  static auto* state = new StandInGpu;
  return *state;
}
thread_local int contextDepth = 0;

template <typename Action>
Status inContext(const Action& action) {
  const std::lock_guard lock(gpu().mutex);
  return contextDepth > 0 ? action() : kInvalidContext;
}

template <typename T>
Status answer(T* out, std::type_identity_t<T> value) {
  *out = value;
  return kSuccess;
}

Status enqueue(void* stream, DevicePointer to, std::size_t length, const std::function<void(char*)>& write) {
  static_cast<Stream*>(stream)->emplace_back([=] {
    char* bytes = gpu().find(to, length);
    if (bytes != nullptr) write(bytes);
    return bytes != nullptr ? kSuccess : kIllegalAddress;
  });
  return kSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int cuInit(unsigned /*flags*/) { return kSuccess; }
int cuGetErrorString(int status, const char** text) {
  return answer(text, status == kOutOfMemory ? "out of memory" : "misuse");
}
int cuDeviceGetCount(int* count) { return answer(count, 1); }
int cuDeviceGet(int* device, int ordinal) { return ordinal == 0 ? answer(device, 0) : kInvalidValue; }
int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) { return answer(bytes, kDeviceBytes); }
int cuDevicePrimaryCtxRetain(void** context, int /*device*/) { return answer(context, &gpu()); }
int cuCtxPushCurrent_v2(void* context) {
  return context == &gpu() ? answer(&contextDepth, contextDepth + 1) : kInvalidContext;
}
int cuCtxPopCurrent_v2(void** context) { return contextDepth-- > 0 ? answer(context, &gpu()) : kInvalidContext; }

int cuDeviceGetName(char* name, int length, int /*device*/) {
  std::strncpy(name, "Stand-in GPU", static_cast<std::size_t>(length));
  return kSuccess;
}

int cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  *total = kDeviceBytes;
  return inContext([&] { return answer(free, kDeviceBytes - gpu().used); });
}

int cuMemAlloc_v2(DevicePointer* pointer, std::size_t length) {
  return inContext([&] {
    if (length == 0 || length > kDeviceBytes - gpu().used) return length == 0 ? kInvalidValue : kOutOfMemory;
    gpu().used += length;
    gpu().allocations[gpu().next += 2 * kDeviceBytes].assign(length, '?');
    return answer(pointer, gpu().next);
  });
}

int cuMemFree_v2(DevicePointer pointer) {
  return inContext([&] {
    const auto freed = gpu().allocations.extract(pointer);
    return freed ? answer(&gpu().used, gpu().used - freed.mapped().size()) : kInvalidValue;
  });
}

int cuMemHostAlloc(void** host, std::size_t length, unsigned /*flags*/) {
  return inContext([&] { return answer(host, gpu().pinned.emplace_back(length).data()); });
}

int cuStreamCreate(void** stream, unsigned /*flags*/) {
  return inContext([&] { return answer(stream, &gpu().streams.emplace_back()); });
}

int cuStreamSynchronize(void* stream) {
  return inContext([&] {
    Status outcome = kSuccess;
    for (const auto& step : *static_cast<Stream*>(stream)) outcome = std::max(outcome, step());
    static_cast<Stream*>(stream)->clear();
    return outcome;
  });
}

int cuMemcpyHtoDAsync_v2(DevicePointer to, const void* from, std::size_t length, void* stream) {
  return inContext([&] {
    for (const std::vector<char>& buffer : gpu().pinned) {
      if (buffer.data() == from && length <= buffer.size())
        return enqueue(stream, to, length, [=](char* bytes) { std::memcpy(bytes, from, length); });
    }
    return kInvalidValue;
  });
}

int cuMemsetD8Async(DevicePointer to, unsigned char value, std::size_t length, void* stream) {
  return inContext(
      [&] { return enqueue(stream, to, length, [=](char* bytes) { std::memset(bytes, value, length); }); });
}

int cuMemcpyDtoH_v2(void* to, DevicePointer from, std::size_t length) {
  return inContext([&] {
    const char* bytes = gpu().find(from, length);
    if (bytes != nullptr) std::memcpy(to, bytes, length);
    return bytes != nullptr ? kSuccess : kIllegalAddress;
  });
}

int cuPointerGetAttribute(void* value, int attribute, DevicePointer pointer) {
  return inContext([&] {
    return attribute == 2 && gpu().find(pointer, 1) != nullptr ? answer(static_cast<unsigned*>(value), 2)
                                                               : kInvalidValue;
  });
}
}
// NOLINTEND(readability-identifier-naming)
