#pragma once

namespace tdscope::platform {

/// For a short-lived process that is about to make many small objects: lets the heap grow in huge pages, which spares
/// thousands of page faults and costs 2 MiB at most. Only a hint.
void growHeapInHugePages();

}  // namespace tdscope::platform
