#include "core/base/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace tdscope {

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count <= 1) {
    if (count == 1) task(0);
    return;
  }
  // Isolation keeps a waiting thread from starting outer tasks, each of which would hold a mapping open. A context of
  // its own keeps a failure in an outer loop from cutting this one short, which would pass for a complete result.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner(), context);
  });
}

void runWithPriority(Priority priority, const std::function<void()>& work) {
  using Level = tbb::task_arena::priority;
  tbb::task_arena arena(tbb::task_arena::automatic, 1, priority == Priority::Visible ? Level::high : Level::low);
  arena.execute(work);
}

}  // namespace tdscope
