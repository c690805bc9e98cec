#include "core/device/registry.h"

#include <fmt/format.h>

#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/device_family.h"

namespace tdscope {
namespace {

/// It is listed here, but a move to it is a write like any other.
constexpr DeviceFamily kDiskFamily{
    "disk", "FOLDER", "a copy in new files, mapped from there", [](std::string_view) -> DevicePtr {
      throw Error(ErrorKind::Argument, "the disk device needs a new folder, as in disk:/data/copy");
    }};

constexpr std::array kFamilies{&kCpuFamily,  &kRamFamily,    &kPinnedFamily, &kShmFamily,       &kDiskFamily,
                               &kMetaFamily, &kOpenClFamily, &kCudaFamily,   &kCudaMappedFamily};

std::string patternOf(const DeviceFamily& family) {
  return family.argument.empty() ? std::string(family.name) : fmt::format("{}:{}", family.name, family.argument);
}

}  // namespace

std::vector<DeviceInfo> listHostDevices() {
  std::vector<DeviceInfo> devices;
  for (const DeviceFamily* family : kFamilies) {
    if (family->enumerate == nullptr) devices.push_back({patternOf(*family), std::string(family->description)});
  }
  return devices;
}

std::vector<DeviceInfo> listDevices() {
  std::vector<DeviceInfo> devices = listHostDevices();
  for (const DeviceFamily* family : kFamilies) {
    if (family->enumerate == nullptr) continue;
    try {
      int ordinal = 0;
      for (const std::string& model : family->enumerate()) {
        devices.push_back(
            {fmt::format("{}:{}", family->name, ordinal++), fmt::format("{}: {}", model, family->description)});
      }
    } catch (const Error& error) {
      devices.push_back({fmt::format("{}:0", family->name), error.what(), false});
    }
  }
  return devices;
}

DevicePtr openDevice(std::string_view name) {
  const std::size_t colon = name.find(':');
  std::vector<std::string> known;
  for (const DeviceFamily* family : kFamilies) {
    if (family->name == name.substr(0, colon) && (colon == std::string_view::npos || !family->argument.empty())) {
      return family->open(colon == std::string_view::npos ? "" : name.substr(colon + 1));
    }
    known.push_back(patternOf(*family));
  }
  throw Error(ErrorKind::Argument, fmt::format("unknown device '{}'; choose from {}", name, join(known, ", ")));
}

std::size_t parseOrdinal(std::string_view family, std::string_view argument, std::size_t count) {
  const std::int64_t ordinal = argument.empty() ? 0 : parseInteger(argument, "a device's number");
  if (ordinal < 0 || ordinal >= static_cast<std::int64_t>(count)) {
    throw Error(ErrorKind::Unavailable,
                fmt::format("there is no {0}:{1}; the last is {0}:{2}", family, ordinal, count - 1));
  }
  return static_cast<std::size_t>(ordinal);
}

}  // namespace tdscope
