// A stand-in for libcuda.so.1 with one GPU of 4 GiB. It is as strict as the real driver where a mistake would hide:
// - the host cannot read device addresses, fresh memory is not zero, and calls need a current context;
// - an asynchronous copy needs pinned memory, and happens only once its stream, or a later event in it, is awaited;
// - a file's pages are registered only read-only and only from a shared mapping;
// - a handle of an allocation opens only in another process.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>

namespace {

enum Status {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNotInitialised = 3,
  kInvalidContext = 201,
  kIllegalAddress = 700,
  kAlreadyRegistered = 712,
};
using Address = std::uint64_t;
constexpr std::size_t kDeviceBytes = std::size_t{4} << 30U;

struct Region {
  enum Kind { kAllocated, kImported, kPinned, kRegistered } kind = kAllocated;
  char* bytes = nullptr;
  std::size_t length = 0;
  int descriptor = -1;

  [[nodiscard]] bool isOnDevice() const { return kind == kAllocated || kind == kImported; }
};

struct Stream {
  std::deque<std::function<Status()>> queue;
  std::size_t done = 0;

  Status runUpTo(std::size_t count) {
    Status outcome = kSuccess;
    for (; done < count && !queue.empty(); ++done, queue.pop_front()) outcome = std::max(outcome, queue.front()());
    return outcome;
  }
  Status runAll() { return runUpTo(SIZE_MAX); }
};

struct Event {
  Stream* stream = nullptr;
  std::size_t count = 0;
};

struct ExportedMemory {
  pid_t process;
  int descriptor;
  std::size_t length;
  std::array<char, 48> rest;
};

struct StandInGpu {
  std::mutex mutex;
  pid_t starter = 0;
  std::map<Address, Region> regions;
  std::list<Stream> streams{1};  // the first is the default one
  std::size_t used = 0;

  /// Null unless one region has all of those bytes.
  const std::pair<const Address, Region>* find(Address address, std::size_t length = 1) {
    auto found = regions.upper_bound(address);
    if (found == regions.begin()) return nullptr;
    --found;
    return address - found->first + length <= found->second.length ? &*found : nullptr;
  }
  char* bytesAt(Address address, std::size_t length, bool writes) {
    const auto* found = find(address, length);
    if (found == nullptr || (writes && found->second.kind == Region::kRegistered)) return nullptr;
    return found->second.bytes + (address - found->first);
  }
  Stream& streamOf(void* handle) { return handle != nullptr ? *static_cast<Stream*>(handle) : streams.front(); }
};

StandInGpu& gpu() {
  static auto* state = new StandInGpu;
  return *state;
}
thread_local int contextDepth = 0;

Address addressOf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

template <typename Action>
Status onceStarted(const Action& action) {
  const std::lock_guard lock(gpu().mutex);
  return gpu().starter == ::getpid() ? action() : kNotInitialised;
}

template <typename Action>
Status inContext(const Action& action) {
  return onceStarted([&] { return contextDepth > 0 ? action() : kInvalidContext; });
}

template <typename T>
Status answer(T* out, std::type_identity_t<T> value) {
  *out = value;
  return kSuccess;
}

char* mapped(std::size_t length, int protection, int flags, int descriptor) {
  return static_cast<char*>(::mmap(nullptr, length, protection, flags | MAP_NORESERVE, descriptor, 0));
}

/// Its address is one that the host cannot read.
Address addDeviceRegion(Region::Kind kind, int descriptor, std::size_t length) {
  const Address address = addressOf(mapped(length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1));
  gpu().regions[address] = {kind, mapped(length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor), length, descriptor};
  return address;
}

Status removeRegion(Address address, Region::Kind kind) {
  return inContext([&] {
    const auto found = gpu().regions.find(address);
    if (found == gpu().regions.end() || found->second.kind != kind) return kInvalidValue;
    const Region region = gpu().regions.extract(found).mapped();
    if (kind != Region::kRegistered) ::munmap(region.bytes, region.length);
    if (kind == Region::kAllocated) gpu().used -= region.length;
    if (!region.isOnDevice()) return kSuccess;
    ::munmap(reinterpret_cast<void*>(address), region.length);  // NOLINT(performance-no-int-to-ptr)
    ::close(region.descriptor);
    return kSuccess;
  });
}

/// "r--s"
std::string permissionsAt(Address address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (address < std::stoull(line.substr(line.find('-') + 1), nullptr, 16)) return line.substr(line.find(' ') + 1, 4);
  }
  return {};
}

Status copyLater(Address to, Address from, std::size_t length, Address host, void* stream) {
  return inContext([&] {
    const auto* pinned = gpu().find(host, length);
    if (pinned == nullptr || pinned->second.kind != Region::kPinned) return kInvalidValue;
    gpu().streamOf(stream).queue.emplace_back([=] {
      char* target = gpu().bytesAt(to, length, true);
      const char* source = gpu().bytesAt(from, length, false);
      if (target == nullptr || source == nullptr) return kIllegalAddress;
      std::memcpy(target, source, length);
      return kSuccess;
    });
    return kSuccess;
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int cuInit(unsigned /*flags*/) {
  const std::lock_guard lock(gpu().mutex);
  return gpu().starter == 0 || gpu().starter == ::getpid() ? answer(&gpu().starter, ::getpid()) : kNotInitialised;
}
int cuGetErrorString(int status, const char** text) {
  return answer(text, status == kOutOfMemory ? "out of memory" : "misuse");
}
int cuDeviceGetCount(int* count) {
  return onceStarted([&] { return answer(count, 1); });
}
int cuDeviceGet(int* device, int ordinal) { return ordinal == 0 ? answer(device, 0) : kInvalidValue; }
int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) { return answer(bytes, kDeviceBytes); }
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  return answer(value, attribute == 99 || attribute == 113 ? 1 : 0);  // it registers host memory, and read-only too
}
int cuDeviceGetName(char* name, int length, int /*device*/) {
  std::strncpy(name, "Stand-in GPU", static_cast<std::size_t>(length));
  return kSuccess;
}

int cuDevicePrimaryCtxRetain(void** context, int /*device*/) { return answer(context, &gpu()); }
int cuCtxPushCurrent_v2(void* context) {
  return context == &gpu() ? answer(&contextDepth, contextDepth + 1) : kInvalidContext;
}
int cuCtxPopCurrent_v2(void** context) { return contextDepth-- > 0 ? answer(context, &gpu()) : kInvalidContext; }
int cuCtxSynchronize() {
  return inContext([] {
    Status outcome = kSuccess;
    for (Stream& stream : gpu().streams) outcome = std::max(outcome, stream.runAll());
    return outcome;
  });
}

int cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  *total = kDeviceBytes;
  return inContext([&] { return answer(free, kDeviceBytes - gpu().used); });
}
int cuMemAlloc_v2(Address* pointer, std::size_t length) {
  return inContext([&] {
    if (length == 0 || length > kDeviceBytes - gpu().used) return length == 0 ? kInvalidValue : kOutOfMemory;
    const int descriptor = ::memfd_create("stand-in GPU", MFD_CLOEXEC);
    if (::ftruncate(descriptor, static_cast<off_t>(length)) != 0) return kOutOfMemory;
    gpu().used += length;
    *pointer = addDeviceRegion(Region::kAllocated, descriptor, length);
    std::memset(gpu().regions[*pointer].bytes, '?', length);
    return kSuccess;
  });
}
int cuMemFree_v2(Address pointer) { return removeRegion(pointer, Region::kAllocated); }
int cuMemGetAddressRange_v2(Address* start, std::size_t* length, Address pointer) {
  return inContext([&] {
    const auto* found = gpu().find(pointer);
    if (found == nullptr) return kInvalidValue;
    *length = found->second.length;
    return answer(start, found->first);
  });
}
int cuPointerGetAttribute(void* value, int attribute, Address pointer) {
  return onceStarted([&] {
    const auto* found = gpu().find(pointer);
    if (found == nullptr || (attribute != 2 && attribute != 9)) return kInvalidValue;  // its type, and its device
    return answer(static_cast<int*>(value), attribute == 9 ? 0 : 1 + static_cast<int>(found->second.isOnDevice()));
  });
}

int cuMemHostAlloc(void** host, std::size_t length, unsigned /*flags*/) {
  return inContext([&] {
    char* bytes = mapped(length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1);
    gpu().regions[addressOf(bytes)] = {Region::kPinned, bytes, length};
    return answer(host, bytes);
  });
}
int cuMemFreeHost(void* host) { return removeRegion(addressOf(host), Region::kPinned); }
int cuMemHostRegister_v2(void* host, std::size_t length, unsigned flags) {
  return inContext([&] {
    if (length == 0 || flags != (8U | 2U) || !permissionsAt(addressOf(host)).ends_with('s')) return kInvalidValue;
    const auto next = gpu().regions.lower_bound(addressOf(host));
    if (gpu().find(addressOf(host)) != nullptr ||
        (next != gpu().regions.end() && next->first < addressOf(host) + length))
      return kAlreadyRegistered;
    gpu().regions[addressOf(host)] = {Region::kRegistered, static_cast<char*>(host), length};
    return kSuccess;
  });
}
int cuMemHostUnregister(void* host) { return removeRegion(addressOf(host), Region::kRegistered); }
int cuMemHostGetDevicePointer_v2(Address* pointer, void* host, unsigned /*flags*/) {
  return inContext(
      [&] { return gpu().find(addressOf(host)) != nullptr ? answer(pointer, addressOf(host)) : kInvalidValue; });
}

int cuIpcGetMemHandle(ExportedMemory* handle, Address pointer) {
  return inContext([&] {
    const auto found = gpu().regions.find(pointer);
    if (found == gpu().regions.end() || found->second.kind != Region::kAllocated) return kInvalidValue;
    return answer(handle, {::getpid(), found->second.descriptor, found->second.length, {}});
  });
}
int cuIpcOpenMemHandle_v2(Address* pointer, ExportedMemory handle, unsigned flags) {
  return inContext([&] {
    if (handle.process == ::getpid()) return kInvalidContext;
    const std::string path = "/proc/" + std::to_string(handle.process) + "/fd/" + std::to_string(handle.descriptor);
    const int descriptor = flags == 1 ? ::open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
    return descriptor < 0 ? kInvalidValue
                          : answer(pointer, addDeviceRegion(Region::kImported, descriptor, handle.length));
  });
}
int cuIpcCloseMemHandle(Address pointer) { return removeRegion(pointer, Region::kImported); }

int cuStreamCreate(void** stream, unsigned /*flags*/) {
  return inContext([&] { return answer(stream, &gpu().streams.emplace_back()); });
}
int cuStreamDestroy_v2(void* /*stream*/) { return kSuccess; }  // what it has queued still runs
int cuStreamSynchronize(void* stream) {
  return inContext([&] { return gpu().streamOf(stream).runAll(); });
}
int cuEventCreate(void** event, unsigned /*flags*/) {
  return inContext([&] { return answer(event, new Event); });
}
int cuEventDestroy_v2(void* event) {
  delete static_cast<Event*>(event);
  return kSuccess;
}
int cuEventRecord(void* event, void* handle) {
  return inContext([&] {
    Stream& stream = gpu().streamOf(handle);
    return answer(static_cast<Event*>(event), {&stream, stream.done + stream.queue.size()});
  });
}
int cuEventSynchronize(void* event) {
  return inContext([&] {
    const auto [stream, count] = *static_cast<Event*>(event);
    return stream != nullptr ? stream->runUpTo(count) : kSuccess;
  });
}

int cuMemcpyHtoDAsync_v2(Address to, const void* from, std::size_t length, void* stream) {
  return copyLater(to, addressOf(from), length, addressOf(from), stream);
}
int cuMemcpyDtoHAsync_v2(void* to, Address from, std::size_t length, void* stream) {
  return copyLater(addressOf(to), from, length, addressOf(to), stream);
}
/// It waits for the default stream, and for no other.
int cuMemcpyDtoH_v2(void* to, Address from, std::size_t length) {
  return inContext([&] {
    const Status earlier = gpu().streamOf(nullptr).runAll();
    const char* bytes = gpu().bytesAt(from, length, false);
    if (bytes != nullptr) std::memcpy(to, bytes, length);
    return bytes != nullptr ? earlier : kInvalidValue;
  });
}
}
// NOLINTEND(readability-identifier-naming)
