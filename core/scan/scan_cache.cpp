#include "core/scan/scan_cache.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/installation.h"
#include "core/base/typed_numbers.h"
#include "core/scan/sealed_file.h"

namespace tdscope {
namespace {

constexpr const char* kScansFolder = "/scans";
constexpr const char* kShardsFolder = "/shards";

std::string cacheRoot() {
  if (cacheFolder().empty())
    throw Error(ErrorKind::Unavailable, "there is no cache, since neither HOME nor XDG_CACHE_HOME is set");
  return resolvedPath(cacheFolder());
}

std::string cacheRootApartFrom(const std::string& dataset) {
  std::string root = cacheRoot();
  if ((root + "/").starts_with(dataset + "/"))
    throw Error(ErrorKind::Refused, "the cache lies within the dataset; set XDG_CACHE_HOME to another folder", root);
  return root;
}

std::string keptFolderBelow(const std::string& root, const std::string& dataset) {
  return root + kScansFolder + "/" + std::to_string(kKeptFormat) + "/" + digestOf(dataset);
}

struct CachedFile {
  std::string path;
  std::int64_t bytes = 0;
  std::chrono::nanoseconds age{0};
};

/// Another process may remove any of them meanwhile.
std::vector<CachedFile> cachedFilesBelow(const std::string& folder) {
  std::vector<CachedFile> files;
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    const auto status = fileStatus(entry->path());
    if (status && status->type == FileType::Regular)
      files.push_back({entry->path(), std::max(status->byteSize, status->allocatedBytes), status->age()});
  }
  return files;
}

void removeFromCache(const std::string& path) {
  std::error_code failure;
  std::filesystem::remove_all(path, failure);
  if (failure && failure != std::errc::no_such_file_or_directory)
    throw systemError(failure.value(), "be removed", path);
}

}  // namespace

std::string keptFolderOf(const std::string& dataset) { return keptFolderBelow(cacheRootApartFrom(dataset), dataset); }

std::string shardsFolderOf(const std::string& dataset, const std::string& run) {
  return cacheRootApartFrom(dataset) + kShardsFolder + "/" + run;
}

std::int64_t cacheLimitBytes() {
  constexpr std::int64_t kUsualMebibytes = 4096;
  const char* setting = std::getenv("TDSCOPE_CACHE_MIB");
  const bool isSet = setting != nullptr && *setting != '\0';
  return std::clamp<std::int64_t>(isSet ? parseTypedInteger(setting, "TDSCOPE_CACHE_MIB") : kUsualMebibytes, 0, kGiB) *
         kMiB;
}

void trimCache() {
  constexpr std::chrono::days kShardsLast{14};
  const std::string root = cacheRoot();
  std::vector<CachedFile> scans = cachedFilesBelow(root + kScansFolder);
  std::ranges::sort(scans, {}, &CachedFile::age);
  std::int64_t room = cacheLimitBytes();
  for (const CachedFile& file : scans) {
    room -= file.bytes;
    if (room < 0) removeFromCache(file.path);
  }
  if (!fileStatus(root + kShardsFolder)) return;
  for (const std::string& run : listFolder(root + kShardsFolder)) {
    const std::string folder = root + kShardsFolder + "/" + run;
    if (const auto status = fileStatus(folder); status && status->age() > kShardsLast) removeFromCache(folder);
  }
}

CacheUse manageCache(const CacheRequest& request) {
  CacheUse use{.folder = cacheRoot(), .limitBytes = cacheLimitBytes()};
  if (request.clears && request.dataset) removeFromCache(keptFolderBelow(use.folder, *request.dataset));
  for (const char* part : {kScansFolder, kShardsFolder}) {
    if (request.clears && !request.dataset) removeFromCache(use.folder + part);
  }
  std::set<std::string> datasets;
  for (const CachedFile& file : cachedFilesBelow(use.folder + kScansFolder)) {
    use.bytes += file.bytes;
    datasets.insert(parentPath(file.path));
  }
  for (const CachedFile& file : cachedFilesBelow(use.folder + kShardsFolder)) use.bytes += file.bytes;
  use.datasets = std::ssize(datasets);
  return use;
}

}  // namespace tdscope
