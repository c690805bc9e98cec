#include "core/base/parallel.h"

#include <tbb/cache_aligned_allocator.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <future>
#include <vector>

namespace tdscope {
namespace {

thread_local int reasonsToStayAlone = 0;

std::atomic<bool> isForkedChild{false};

#ifdef __SANITIZE_THREAD__
// ThreadSanitizer cannot see the locks inside a prebuilt oneTBB, so under it the same tasks run on plain threads.
void runOnAllCores(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next{0};
  const auto work = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) task(i);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::future<void> helper = std::async(std::launch::async, work);
  work();
  helper.get();
}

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

void runOnAllCores(std::size_t count, const std::function<void(std::size_t)>& task) {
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
  if (count > 1 && !isForkedChild && reasonsToStayAlone == 0) return runOnAllCores(count, task);
  for (std::size_t i = 0; i < count; ++i) task(i);
}

OnThisThreadOnly::OnThisThreadOnly() { ++reasonsToStayAlone; }
OnThisThreadOnly::~OnThisThreadOnly() { --reasonsToStayAlone; }

void leaveWorkerThreadsBehind() { isForkedChild = true; }

void runWithPriority(Priority priority, const std::function<void()>& work) { runInArena(priority, work); }

}  // namespace tdscope
