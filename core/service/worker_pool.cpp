#include "core/service/worker_pool.h"

namespace tdscope {

void WorkerPool::start(std::function<void()> task) {
  std::unique_lock lock(m_mutex);
  if (m_unfinished >= m_threads.size() && m_threads.size() < kMostThreads)
    m_threads.emplace_back([this](const std::stop_token& stop) { work(stop); });
  m_waiting.push_back(std::move(task));
  ++m_unfinished;
  lock.unlock();  // or the worker would wake only to wait for it
  m_taskAdded.notify_one();
}

bool WorkerPool::awaitIdle(std::chrono::milliseconds patience) {
  std::unique_lock lock(m_mutex);
  return m_taskFinished.wait_for(lock, patience, [this] { return m_unfinished == 0; });
}

void WorkerPool::work(const std::stop_token& stop) {
  std::unique_lock lock(m_mutex);
  while (m_taskAdded.wait(lock, stop, [this] { return !m_waiting.empty(); })) {
    std::function<void()> task = std::move(m_waiting.front());
    m_waiting.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    --m_unfinished;
    m_taskFinished.notify_all();
  }
}

}  // namespace tdscope
