#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>

#include "core/base/job.h"

namespace tdscope {

/// Calls `task` with each number below `count`, on all cores. The first exception stops the rest and is rethrown.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task);

/// The same for tasks that mostly wait, as on a file server. They run on many more threads than there are cores, or on
/// as many as can be started, so each may hold one descriptor but little memory.
void overlapWaits(std::size_t count, const std::function<void(std::size_t)>& task);

/// For the child of a fork, which has none of the worker threads, and may have a lock that one of them held. From then
/// on, parallelFor() and overlapWaits() keep to the calling thread.
void leaveWorkerThreadsBehind();

/// While one lives, this thread's calls of those two keep to it. That is for the holder of a lock that the tasks need.
class OnThisThreadOnly {
 public:
  OnThisThreadOnly();
  OnThisThreadOnly(const OnThisThreadOnly&) = delete;
  OnThisThreadOnly& operator=(const OnThisThreadOnly&) = delete;
  ~OnThisThreadOnly();
};

/// Runs `work` on this thread. The worker threads serve its parallelFor calls ahead of those of lower priority.
void runWithPriority(Priority priority, const std::function<void()>& work);

/// For tasks that each read `bytesOf(i)`. The small ones run side by side. Then the large ones take turns, since each
/// fills every core, and the disk, alone.
void forEachBySize(std::size_t count, const std::function<std::int64_t(std::size_t)>& bytesOf,
                   const std::function<void(std::size_t)>& task);
inline constexpr std::int64_t kLargeTaskBytes = std::int64_t{8} << 20;

}  // namespace tdscope
