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

}  // namespace tdscope
