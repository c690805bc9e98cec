#include "core/scan/executor.h"

#include <stdexcept>

#include "core/base/parallel.h"

namespace tdscope {

namespace {

std::map<std::string_view, decltype(&runScanParts)>& scanTypes() {
  static auto* types = new std::map<std::string_view, decltype(&runScanParts)>;  // a job may outlive main
  return *types;
}

}  // namespace

void runOnThreads(ScanTasks tasks) {
  forEachBySize(
      tasks.size(), [&](std::size_t i) { return tasks[i]->byteSize(); },
      [&](std::size_t i) {
        ScanTasks following = std::exchange(tasks[i], nullptr)->finish();
        if (!following.empty()) runOnThreads(std::move(following));
      });
}

std::string runScanParts(std::string_view key, ScanContext& context, const ScanCut& cut, Range parts, const Job& job) {
  const std::string_view name = key.substr(0, key.find('\0'));
  return scanTypes().at(name)(key.substr(name.size() + 1), context, cut, parts, job);
}

bool registerScanType(std::string_view name, decltype(&runScanParts) run) {
  if (scanTypes().emplace(name, run).first->second != run)
    throw std::logic_error("two types of scan have the name " + std::string(name));
  return true;
}

}  // namespace tdscope
