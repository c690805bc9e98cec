#include "core/service/scheduler.h"

#include <latch>

#include "core/scan/result_cache.h"
#include "core/service/job_slot.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class SchedulerTest : public QObject {
  Q_OBJECT

  /// The test's thread as the owner of a scheduler, with no Qt event loop, which TSan could not see into.
  class Owner {
   public:
    Scheduler& scheduler() { return m_scheduler; }

    void runUntil(const std::function<bool()>& done) {
      while (!done()) {
        std::unique_lock lock(m_mutex);
        m_posted.wait(lock, [this] { return !m_callbacks.empty(); });
        const Scheduler::Callback callback = std::move(m_callbacks.front());
        m_callbacks.pop_front();
        lock.unlock();
        callback();
      }
    }
    void runUntilIdle() {
      runUntil([this] { return m_scheduler.isIdle(); });
    }

   private:
    std::mutex m_mutex;
    std::condition_variable m_posted;
    std::deque<Scheduler::Callback> m_callbacks;
    Scheduler m_scheduler{[this](Scheduler::Callback callback) {
      const std::lock_guard lock(m_mutex);
      m_callbacks.push_back(std::move(callback));
      m_posted.notify_one();
    }};
  };

  static int runUntilStopped(const Job& job) {
    while (true) {
      job.checkpoint();
      std::this_thread::yield();
    }
  }

 private slots:
  void aJobThatOffersTheClusterRunsAgainInShards() {
    Owner owner;
    std::string result;
    const auto ticket = owner.scheduler().submit(Lane::Scan, "Scanning", [&](const Job& job, const Scheduler::Post&) {
      const ScanOptions options = job.scans().options;
      job.tell({.offersCluster = true});
      if (options.shards == 0) runUntilStopped(job);
      job.tell({.queue = "queued"});
      return [&result, options] { result = std::to_string(options.shards) + options.slurmArguments; };
    });
    while (!ticket->offersCluster()) std::this_thread::yield();
    ticket->restartInShards(3, " -c 8");
    owner.runUntilIdle();
    QCOMPARE(result + ticket->queue(), "3 -c 8queued");
    QVERIFY(!ticket->offersCluster());
  }

  void draftsComeInOrderAndThenTheAnswerAllOnTheOwnersThread() {
    Owner owner;
    JobSlot slot(owner.scheduler(), Lane::Screen);
    std::vector<int> heard;
    const auto hear = [&, thread = std::this_thread::get_id()](int value) {
      heard.push_back(std::this_thread::get_id() == thread ? value : -1);
    };
    const auto work = [hear](const Job&, const Scheduler::Post& post) {
      for (int draft = 1; draft < 4; ++draft) post([=] { hear(draft); });
      return 4;
    };
    slot.start({}, work, hear);
    owner.runUntilIdle();
    QCOMPARE(heard, (std::vector{1, 2, 3, 4}));
  }

  void onlyTheNewestJobOfASlotIsHeard() {
    Owner owner;
    JobSlot slot(owner.scheduler(), Lane::Screen);
    std::vector<int> heard;
    const auto hear = [&](int value) { heard.push_back(value); };
    for (int turn = 0; turn < 500; ++turn) {
      const auto work = [=](const Job& job, const Scheduler::Post& post) {
        post([=] { hear(-turn); });
        return turn % 3 == 0 ? runUntilStopped(job) : turn;
      };
      slot.start({}, work, hear, [&](const Scheduler::Failure&) { hear(0); });
    }
    owner.runUntilIdle();
    QCOMPARE(heard, (std::vector{-499, 499}));
  }

  void aCancelAndAnErrorAreBothReported() {
    Owner owner;
    JobSlot slot(owner.scheduler(), Lane::Action);
    Scheduler::Failure failure;
    const auto note = [&](const Scheduler::Failure& told) { failure = told; };
    slot.start(
        "Endless", &runUntilStopped, [](int) {}, note);
    slot.cancel();
    owner.runUntilIdle();
    QVERIFY(failure.cancelled);
    slot.start(
        {}, [](const Job&) -> int { throw Error(ErrorKind::Io, "is gone", "leaf"); }, [](int) {}, note);
    owner.runUntilIdle();
    QVERIFY(!failure.cancelled);
    COMPARE_TEXT(failure.message, "leaf: is gone");
  }

  void whatIsOnScreenNeverWaitsBehindScans() {
    Owner owner;
    std::deque<JobSlot> scans;
    for (std::size_t i = 0; i < 2 * WorkerPool::kMostThreads; ++i)
      scans.emplace_back(owner.scheduler(), Lane::Scan).start("Scanning", &runUntilStopped, [](int) {});
    JobSlot screen(owner.scheduler(), Lane::Screen);
    std::optional<Priority> seen;
    screen.start(
        {}, [](const Job& job) { return job.priority(); }, [&](std::optional<Priority> own) { seen = own; });
    owner.runUntil([&] { return !screen.isRunning(); });
    QVERIFY(seen == Priority::Visible && scans.front().isRunning());
    QVERIFY(owner.scheduler().stopAll(std::chrono::minutes(1)));
  }

  void whatIsDisposedOfGoesOnAWorker() {
    Owner owner;
    std::thread::id releasedOn = std::this_thread::get_id();
    owner.scheduler().dispose({&owner, [&](const void*) { releasedOn = std::this_thread::get_id(); }});
    owner.runUntilIdle();
    QVERIFY(releasedOn != std::this_thread::get_id());
  }

  void requestsForOneResultShareOneScan() {
    constexpr int kAskers = 6;
    std::atomic<int> scans = 0;
    std::atomic<int> total = 0;
    std::latch allAsking(kAskers);
    const auto scan = [&] {
      allAsking.wait();
      return 6 + ++scans;
    };
    {
      std::vector<std::jthread> askers(kAskers);
      for (std::jthread& asker : askers) {
        asker = std::jthread([&] {
          allAsking.count_down();
          total += *cachedResult(CacheKey<int>("shared"), {}, scan);
        });
      }
    }
    QCOMPARE(scans.load(), 1);
    QCOMPARE(total.load(), 7 * kAskers);
  }

  void cancellingEitherRequestLeavesTheOtherItsAnswer() {
    const CacheKey<int> key("cancelled");
    std::latch scanning(1);
    bool wasCancelled = false;
    std::jthread first([&](const std::stop_token& stop) {
      const Job job(stop);
      try {
        (void)cachedResult(key, job, [&] {
          scanning.count_down();
          return runUntilStopped(job);
        });
      } catch (const Cancelled&) {
        wasCancelled = true;
      }
    });
    scanning.wait();

    const std::stop_source impatient;
    const std::jthread stopper([&] { impatient.request_stop(); });
    QVERIFY_THROWS_EXCEPTION(Cancelled, (void)cachedResult(key, Job(impatient.get_token()), [] { return 1; }));

    first.request_stop();
    QCOMPARE(*cachedResult(key, {}, [] { return 2; }), 2);
    first.join();
    QVERIFY(wasCancelled);
  }
};

TDSCOPE_TEST(SchedulerTest);

}  // namespace tdscope::test

#include "scheduler_test.moc"
