#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>

// Requests about the pages of a mapping. `start` is the start of a page. A call that fails returns false or nothing,
// and leaves the cause in errno.
namespace tdscope::platform {

/// Only a hint.
void adviseHugePages(void* start, std::size_t byteSize);
/// Takes the pages of a file's mapping out of this process's resident memory. They can still be read.
void releasePages(void* start, std::size_t byteSize);
/// Keeps each page out of swap, from when it is first touched.
[[nodiscard]] bool lockPagesWhenTouched(void* start, std::size_t byteSize);

/// How many of the pages are in memory.
[[nodiscard]] std::optional<std::int64_t> countResidentPages(const void* start, std::size_t pageCount);
/// Whether countResidentPages() is truthful for a mapping of this file. For another user's, it counts every page.
[[nodiscard]] bool tellsResidentPages(int descriptor, const char* path);

}  // namespace tdscope::platform
