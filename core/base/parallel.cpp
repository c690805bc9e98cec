#include "core/base/parallel.h"

#include <sys/resource.h>
#include <tbb/cache_aligned_allocator.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

namespace tdscope {
namespace {

thread_local int reasonsToStayAlone = 0;

std::atomic<bool> isForkedChild{false};

bool mayUseOtherThreads() { return !isForkedChild && reasonsToStayAlone == 0; }

/// They take at most an eighth of the descriptors under `ulimit -n 256`, and a quarter of any limit on memory.
std::size_t mostWaitingThreads() {
  constexpr rlim_t kStackBytes = 8U << 20U;
  constexpr rlim_t kArenaBytes = 64U << 20U;  // of addresses, which malloc reserves for a new thread
  rlim_t most = 32;
  for (const auto& [resource, each] : {std::pair{RLIMIT_AS, kStackBytes + kArenaBytes}, {RLIMIT_DATA, kStackBytes}}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) most = std::min(most, limit.rlim_cur / 4 / each);
  }
  return std::max<std::size_t>(most, 2);
}

/// On this thread, and on as many of `helperCount` new ones as the system grants.
void runOnNewThreads(std::size_t helperCount, std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next{0};
  std::atomic_flag hasFailed;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) task(i);
    } catch (...) {
      next = count;
      if (!hasFailed.test_and_set()) failure = std::current_exception();
    }
  };
  std::vector<std::thread> helpers;
  helpers.reserve(helperCount);
  while (helpers.size() < helperCount && next < count) {
    try {
      helpers.emplace_back(work);
    } catch (const std::exception&) {
      break;
    }
  }
  work();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

#ifdef __SANITIZE_THREAD__
// ThreadSanitizer cannot see the locks inside a prebuilt oneTBB, so under it the same tasks run on plain threads.
void runOnAllCores(std::size_t count, const std::function<void(std::size_t)>& task) { runOnNewThreads(1, count, task); }

void runInArena(Priority /*priority*/, const std::function<void()>& work) { work(); }
#else
/// oneTBB 2023 waits for ever on its own lock if memory runs out while it starts. Here the same shortage only throws.
void requireRoomToStart() {
  thread_local bool hasStarted = false;
  if (hasStarted) return;
  constexpr std::size_t kRoomBytes = 0x10000;
  tbb::cache_aligned_allocator<char> allocator;
  allocator.deallocate(allocator.allocate(kRoomBytes), kRoomBytes);
  hasStarted = true;
}

/// oneTBB fails the whole loop if it cannot start its first worker, as under a tight `ulimit -u`.
bool canStartThreads() {
  static std::atomic<bool> hasStartedOne{false};
  if (!hasStartedOne) {
    try {
      std::thread([] {}).join();
      hasStartedOne = true;
    } catch (const std::system_error&) {
      return false;
    }
  }
  return true;
}

void runOnAllCores(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (!canStartThreads()) return runOnNewThreads(0, count, task);
  requireRoomToStart();
  // Isolation keeps a waiting thread from starting outer tasks, each of which would hold a mapping open. A context of
  // its own keeps a failure in an outer loop from cutting this one short, which would pass for a complete result.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner(), context);
  });
}

void runInArena(Priority priority, const std::function<void()>& work) {
  requireRoomToStart();
  using Level = tbb::task_arena::priority;
  tbb::task_arena arena(tbb::task_arena::automatic, 1, priority == Priority::Visible ? Level::high : Level::low);
  arena.execute(work);
}
#endif

}  // namespace

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count > 1 && mayUseOtherThreads()) return runOnAllCores(count, task);
  for (std::size_t i = 0; i < count; ++i) task(i);
}

void overlapWaits(std::size_t count, const std::function<void(std::size_t)>& task) {
  runOnNewThreads(count > 1 && mayUseOtherThreads() ? std::min(count, mostWaitingThreads()) - 1 : 0, count, task);
}

OnThisThreadOnly::OnThisThreadOnly() { ++reasonsToStayAlone; }
OnThisThreadOnly::~OnThisThreadOnly() { --reasonsToStayAlone; }

void leaveWorkerThreadsBehind() { isForkedChild = true; }

void runWithPriority(Priority priority, const std::function<void()>& work) { runInArena(priority, work); }

void forEachBySize(std::size_t count, const std::function<std::int64_t(std::size_t)>& bytesOf,
                   const std::function<void(std::size_t)>& task) {
  if (count == 1) return task(0);
  std::vector<std::uint8_t> isLarge(count);
  parallelFor(count, [&](std::size_t i) {
    isLarge[i] = bytesOf(i) >= kLargeTaskBytes ? 1 : 0;
    if (isLarge[i] == 0) task(i);
  });
  for (std::size_t i = 0; i < count; ++i) {
    if (isLarge[i] != 0) task(i);
  }
}

}  // namespace tdscope
