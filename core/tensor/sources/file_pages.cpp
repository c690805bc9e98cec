#include "core/tensor/sources/file_pages.h"

#include <sys/mman.h>

#include <cerrno>

#include "core/base/error.h"
#include "core/tensor/sources/mapping.h"

namespace tdscope {

namespace {

std::atomic<std::int64_t> spare{56'000};

}  // namespace

std::int64_t spareMappings() { return spare; }

std::shared_ptr<std::byte> mapPages(const MappedFile& file, Range bytes, Sharing sharing) {
  const File opened = openUnchanged(file.path(), file.status().identity);
  const auto length = static_cast<std::size_t>(bytes.size());
  const bool isShared = sharing == Sharing::SharedReadOnly;
  void* pages = ::mmap(nullptr, length, isShared ? PROT_READ : PROT_READ | PROT_WRITE,
                       isShared ? MAP_SHARED : MAP_PRIVATE | MAP_NORESERVE, opened.descriptor(), bytes.begin);
  if (pages == MAP_FAILED) throw systemError(errno, "be mapped", file.path());
  --spare;
  return {static_cast<std::byte*>(pages), [length](std::byte* start) {
            ::munmap(start, length);
            ++spare;
          }};
}

}  // namespace tdscope
