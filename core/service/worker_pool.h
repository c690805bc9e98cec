#pragma once
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tdscope {

/// A few threads that take tasks in order. They mostly wait, on a disk or on the threads that scan, so their number
/// does not depend on the cores. Destroying the pool finishes its tasks first.
class WorkerPool {
 public:
  static constexpr std::size_t kMostThreads = 4;

  /// The task must not throw.
  void start(std::function<void()> task);
  /// False if a task is still unfinished after `patience`.
  [[nodiscard]] bool awaitIdle(std::chrono::milliseconds patience);

 private:
  void work(const std::stop_token& stop);

  std::mutex m_mutex;
  std::condition_variable_any m_taskAdded;
  std::condition_variable m_taskFinished;
  std::deque<std::function<void()>> m_waiting;
  std::size_t m_unfinished = 0;
  std::vector<std::jthread> m_threads;  // last, so that they end before what they use
};

}  // namespace tdscope
