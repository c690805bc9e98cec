#include "bench/support/floors.h"

#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/base/child_process.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/parallel.h"

namespace tdscope::bench {
namespace {

std::shared_ptr<char> mapPages(std::size_t length, int protection, int flags, int descriptor) {
  void* pages = ::mmap(nullptr, length, protection, flags, descriptor, 0);
  if (pages == MAP_FAILED) throw systemError(errno, "map memory");
  return {static_cast<char*>(pages), [length](char* address) { ::munmap(address, length); }};
}

/// Calls `visit(bytes, offset, length)` for each piece of the file.
template <typename Visit>
void forEachMappedPiece(const File& file, const Visit& visit) {
  constexpr std::size_t kPieceBytes = 4 * kMiB;
  const auto size = static_cast<std::size_t>(file.status().byteSize);
  const auto mapping = mapPages(size, PROT_READ, MAP_SHARED, file.descriptor());
  parallelFor((size + kPieceBytes - 1) / kPieceBytes, [&](std::size_t piece) {
    const std::size_t offset = piece * kPieceBytes;
    visit(mapping.get() + offset, offset, std::min(kPieceBytes, size - offset));
  });
}

}  // namespace

void touchEveryCacheLine(const std::string& file) {
  forEachMappedPiece(File::openToRead(file), [](const char* bytes, std::size_t /*offset*/, std::size_t length) {
    constexpr std::size_t kCacheLine = 64;
    int sum = 0;
    for (std::size_t at = 0; at < length; at += kCacheLine) sum += bytes[at];
    benchmark::DoNotOptimize(sum);
  });
}

void readInOrder(const std::string& file) {
  const File source = File::openToRead(file);
  std::vector<char> buffer(kMiB);
  while (::read(source.descriptor(), buffer.data(), buffer.size()) > 0) continue;
}

std::shared_ptr<void> copyIntoFreshMemory(const std::string& file, bool hugePages) {
  const File source = File::openToRead(file);
  const auto size = static_cast<std::size_t>(source.status().byteSize);
  auto memory = mapPages(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (hugePages) ::madvise(memory.get(), size, MADV_HUGEPAGE);
  forEachMappedPiece(source, [&](const char* bytes, std::size_t offset, std::size_t length) {
    std::memcpy(memory.get() + offset, bytes, length);
  });
  return memory;
}

void createAndFlushFiles(const std::string& folder, int count, std::int64_t byteSize) {
  makeFolder(folder);
  const File opened = File::openFolder(folder);
  for (int i = 0; i < count; ++i) File::createIn(opened, "leaf" + std::to_string(i) + ".memmap").resize(byteSize);
  ::syncfs(opened.descriptor());
}

void copyWithCpAndFlush(const std::string& from, const std::string& to) {
  const std::string failure = runChild({"cp", "-r", "--reflink=never", from, to}, {}, {}, [](std::string_view) {});
  if (!failure.empty()) throw Error(ErrorKind::Io, failure, "cp");
  ::syncfs(File::openFolder(to).descriptor());
}

void mapEachFile(const std::string& folder, int count, std::int64_t byteSize) {
  const File opened = File::openFolder(folder);
  parallelFor(static_cast<std::size_t>(count), [&](std::size_t i) {
    const int file = ::openat(opened.descriptor(), ("leaf" + std::to_string(i) + ".memmap").c_str(), O_RDONLY);
    (void)mapPages(static_cast<std::size_t>(byteSize), PROT_READ, MAP_SHARED, file);
    ::close(file);
  });
}

void readMetadataAndStatFiles(const std::string& folder) {
  benchmark::DoNotOptimize(File::openToRead(folder + "/meta.json").readAll());
  const std::string prefix = folder + "/";
  for (const std::string& name : listFolder(folder)) benchmark::DoNotOptimize(fileStatus(prefix + name));
}

}  // namespace tdscope::bench
