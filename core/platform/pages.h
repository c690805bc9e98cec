#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>

// Requests about the pages of a mapping. `start` is the start of a page. A call that fails returns false or nothing,
// and leaves the cause in errno.
namespace tdscope::platform {

/// Only a hint.
void adviseHugePages(void* start, std::size_t byteSize);
/// Only a hint too: brings a file's pages into memory and into the page tables, and waits for that.
void readPagesIn(void* start, std::size_t byteSize);
/// Takes the pages of a file's mapping out of this process's resident memory. They then read as the file has them.
bool releasePages(void* start, std::size_t byteSize);
/// Keeps each page out of swap, from when it is first touched.
[[nodiscard]] bool lockPagesWhenTouched(void* start, std::size_t byteSize);

/// How many of the pages are in memory.
[[nodiscard]] std::optional<std::int64_t> countResidentPages(const void* start, std::size_t pageCount);
/// Its 64 bits for each page of this process say where that is.
inline constexpr const char* kOwnPageMap = "/proc/self/pagemap";
/// This process's memory as a file, whose reads fail where a pointer would fault.
inline constexpr const char* kOwnMemory = "/proc/self/mem";
/// Whether those bits, of a page in a private mapping of a file, say that a write has copied it.
[[nodiscard]] constexpr bool isCopiedPage(std::uint64_t entry) {
  constexpr unsigned kOfFileBit = 61;  // the two above it are "swapped" and "present"
  return (entry >> (kOfFileBit + 1)) != 0 && ((entry >> kOfFileBit) & 1U) == 0;
}
/// Whether countResidentPages() is truthful for a mapping of this file. For another user's, it counts every page.
[[nodiscard]] bool tellsResidentPages(int descriptor, const char* path);

}  // namespace tdscope::platform
