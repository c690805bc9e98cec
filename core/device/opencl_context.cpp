#include "core/device/opencl_context.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/format.h>

#include <array>
#include <map>

#include "core/base/error.h"
#include "core/base/loaded_library.h"
#include "core/base/text.h"
#include "core/tensor/sources/fault_guard.h"

namespace tdscope {
namespace {

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define TDSCOPE_CL(name) decltype(::name)* name = library.find<decltype(::name)>(#name)

struct OpenClApi {
  LoadedLibrary library{"libOpenCL.so.1", "OpenCL is not installed"};
  // NOLINTBEGIN(readability-identifier-naming)
  TDSCOPE_CL(clBuildProgram);
  TDSCOPE_CL(clCreateBuffer);
  TDSCOPE_CL(clCreateCommandQueue);
  TDSCOPE_CL(clCreateContext);
  TDSCOPE_CL(clCreateKernel);
  TDSCOPE_CL(clCreateProgramWithSource);
  TDSCOPE_CL(clEnqueueFillBuffer);
  TDSCOPE_CL(clEnqueueNDRangeKernel);
  TDSCOPE_CL(clEnqueueReadBuffer);
  TDSCOPE_CL(clEnqueueWriteBuffer);
  TDSCOPE_CL(clFinish);
  TDSCOPE_CL(clGetDeviceIDs);
  TDSCOPE_CL(clGetDeviceInfo);
  TDSCOPE_CL(clGetMemObjectInfo);
  TDSCOPE_CL(clGetPlatformIDs);
  TDSCOPE_CL(clReleaseMemObject);
  TDSCOPE_CL(clSetKernelArg);
  // NOLINTEND(readability-identifier-naming)
};

#undef TDSCOPE_CL

const OpenClApi& opencl() {
  static const OpenClApi api;
  return api;
}

void checkCl(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const bool full =
      status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
  throw Error(ErrorKind::Unavailable,
              fmt::format("OpenCL cannot {}: {}error {}", action, full ? "out of memory, " : "", status));
}

template <typename T>
T deviceInfo(cl_device_id device, cl_device_info what) {
  T value{};
  checkCl(opencl().clGetDeviceInfo(device, what, sizeof value, &value, nullptr), "describe a device");
  return value;
}

std::vector<cl_device_id> findDevices() {
  const SignalHandlerKeeper keeper;  // pocl installs handlers of its own as it starts
  constexpr cl_uint kMost = 64;
  std::array<cl_platform_id, kMost> platforms{};
  cl_uint platformCount = 0;
  if (opencl().clGetPlatformIDs(kMost, platforms.data(), &platformCount) != CL_SUCCESS) platformCount = 0;
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : std::span(platforms.data(), std::min(platformCount, kMost))) {
    std::array<cl_device_id, kMost> found{};
    cl_uint count = 0;
    if (opencl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kMost, found.data(), &count) != CL_SUCCESS) continue;
    devices.insert(devices.end(), found.begin(), found.begin() + std::min(count, kMost));
  }
  if (devices.empty())
    throw Error(ErrorKind::Unavailable, "no OpenCL driver offers a device (pocl-opencl-icd gives one on the CPU)");
  return devices;
}

const std::vector<cl_device_id>& allDevices() {
  static const std::vector<cl_device_id> devices = findDevices();
  return devices;
}

}  // namespace

std::vector<std::string> OpenClContext::deviceNames() {
  std::vector<std::string> names;
  for (cl_device_id device : allDevices()) {
    const auto name = deviceInfo<std::array<char, kKiB>>(device, CL_DEVICE_NAME);
    const auto memory = static_cast<std::int64_t>(deviceInfo<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE));
    names.push_back(fmt::format("{}, {}", name.data(), formatBytes(memory)));
  }
  return names;
}

const OpenClContext& OpenClContext::of(std::size_t ordinal) {
  static std::mutex mutex;
  static auto* contexts = new std::map<std::size_t, OpenClContext>;  // never destroyed: the driver may be gone by then
  const std::lock_guard lock(mutex);
  return contexts->try_emplace(ordinal, allDevices().at(ordinal)).first->second;
}

OpenClContext::OpenClContext(cl_device_id device)
    : m_memoryBytes(static_cast<std::int64_t>(deviceInfo<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE))),
      m_largestBufferBytes(static_cast<std::int64_t>(deviceInfo<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE))) {
  const SignalHandlerKeeper keeper;  // and so does its compiler, up to a kernel's first run
  cl_int status = CL_SUCCESS;
  m_context = opencl().clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  checkCl(status, "start the device");
  m_queue = opencl().clCreateCommandQueue(m_context, device, 0, &status);
  checkCl(status, "make a queue");
  const char* source = "kernel void locate(global const uchar* data, global ulong* out) { *out = (ulong)data; }";
  cl_program program = opencl().clCreateProgramWithSource(m_context, 1, &source, nullptr, &status);
  checkCl(status, "take a program");
  checkCl(opencl().clBuildProgram(program, 1, &device, "", nullptr, nullptr), "build a program");
  m_addressKernel = opencl().clCreateKernel(program, "locate", &status);
  checkCl(status, "make a kernel");

  alignas(4 * kKiB) static const std::array<std::byte, 4 * kKiB> kProbe{};
  m_sharesHostMemory = addressSeenByKernel(wrap(kProbe.data(), kProbe.size())) == kProbe.data();
}

OpenClContext::Buffer OpenClContext::makeBuffer(std::uint64_t flags, std::int64_t byteSize, const void* host) const {
  cl_int status = CL_SUCCESS;
  cl_mem buffer =
      opencl().clCreateBuffer(m_context, flags, static_cast<std::size_t>(byteSize), const_cast<void*>(host), &status);
  checkCl(status, "make a buffer of " + formatBytes(byteSize));
  return {buffer, opencl().clReleaseMemObject};
}

OpenClContext::Buffer OpenClContext::allocate(std::int64_t byteSize) const {
  return makeBuffer(CL_MEM_READ_WRITE, byteSize, nullptr);
}

OpenClContext::Buffer OpenClContext::wrap(const std::byte* address, std::int64_t byteSize) const {
  return makeBuffer(CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_USE_HOST_PTR, byteSize, address);
}

void OpenClContext::write(const Buffer& buffer, std::int64_t byteOffset, std::span<const std::byte> bytes) const {
  checkCl(opencl().clEnqueueWriteBuffer(m_queue, buffer.get(), CL_TRUE, static_cast<std::size_t>(byteOffset),
                                        bytes.size(), bytes.data(), 0, nullptr, nullptr),
          "upload");
}

void OpenClContext::clear(const Buffer& buffer, Range bytes) const {
  const cl_uchar zero = 0;
  checkCl(opencl().clEnqueueFillBuffer(m_queue, buffer.get(), &zero, 1, static_cast<std::size_t>(bytes.begin),
                                       static_cast<std::size_t>(bytes.size()), 0, nullptr, nullptr),
          "clear a buffer");
  checkCl(opencl().clFinish(m_queue), "clear a buffer");
}

void OpenClContext::read(const Buffer& buffer, std::int64_t byteOffset, std::span<std::byte> out) const {
  checkCl(opencl().clEnqueueReadBuffer(m_queue, buffer.get(), CL_TRUE, static_cast<std::size_t>(byteOffset), out.size(),
                                       out.data(), 0, nullptr, nullptr),
          "download");
}

const std::byte* OpenClContext::addressSeenByKernel(const Buffer& buffer) const {
  const Buffer answer = allocate(sizeof(cl_ulong));
  {
    const std::lock_guard lock(m_kernelMutex);  // a kernel's arguments are shared by all threads
    const std::array arguments{buffer.get(), answer.get()};
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      checkCl(opencl().clSetKernelArg(m_addressKernel, i, sizeof(void*), &arguments[i]), "pass a buffer");
    }
    const std::size_t one = 1;
    checkCl(opencl().clEnqueueNDRangeKernel(m_queue, m_addressKernel, 1, nullptr, &one, &one, 0, nullptr, nullptr),
            "run a kernel");
  }
  const std::byte* address = nullptr;
  read(answer, 0, std::as_writable_bytes(std::span(&address, 1)));
  return address;
}

bool OpenClContext::ownsMemory(const Buffer& buffer) {
  cl_mem_flags flags = 0;
  checkCl(opencl().clGetMemObjectInfo(buffer.get(), CL_MEM_FLAGS, sizeof flags, &flags, nullptr), "describe a buffer");
  return (flags & CL_MEM_USE_HOST_PTR) == 0;
}

}  // namespace tdscope
