#include "core/tensor/sources/memory_source.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/platform/pages.h"

namespace tdscope {

MemorySource::MemorySource(std::int64_t byteSize, Storage storage, Access access)
    : Source(byteSize), m_storage(std::move(storage)) {
  // An empty source has an address too, so that it can be written and handed over like any other.
  const auto length = static_cast<std::size_t>(std::max<std::int64_t>(byteSize, 1));
  if (!hasOwnPages()) {
    m_address = static_cast<std::byte*>(std::calloc(length, 1));
    if (m_address == nullptr) throw systemError(ENOMEM, "allocate " + formatBytes(byteSize));
    reside(m_address, access);
    return;
  }
  void* pages = ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    const int code = errno;
    throw systemError(code, "allocate " + formatBytes(byteSize));
  }
  preferHugePages(pages, length);
  if (m_storage.kind == StorageKind::Pinned && !platform::lockPagesWhenTouched(pages, length)) {
    const int code = errno;
    ::munmap(pages, length);
    throw systemError(code, "lock " + formatBytes(byteSize) + " in memory");
  }
  m_address = static_cast<std::byte*>(pages);
  reside(m_address, access);
}

MemorySource::~MemorySource() {
  if (hasOwnPages()) {
    ::munmap(m_address, static_cast<std::size_t>(byteSize()));
  } else {
    std::free(m_address);
  }
}

std::int64_t MemorySource::footprint(std::int64_t byteSize, StorageKind kind) {
  return kind == StorageKind::Pinned ? ceilDiv(byteSize, pageBytes()) * pageBytes() : byteSize;
}

bool MemorySource::hasOwnPages() const {
  // Pages of its own go back to the system the moment they are released.
  constexpr std::int64_t kLargeBytes = 64 * kKiB;
  return byteSize() >= kLargeBytes || (m_storage.kind == StorageKind::Pinned && byteSize() > 0);
}

}  // namespace tdscope
