#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>

#include "core/base/job.h"

namespace tdscope {

/// Calls `task` with each number below `count`, on all cores. The first exception stops the rest and is rethrown.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task);

/// For the child of a fork, which has none of the worker threads, and may have a lock that one of them held. From then
/// on, parallelFor() keeps to the calling thread.
void leaveWorkerThreadsBehind();

/// While one lives, this thread's parallelFor() calls keep to it. That is for the holder of a lock that the tasks need.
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
