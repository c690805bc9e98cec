#pragma once
#include <QString>
#include <QStringList>

#include "core/base/text.h"
#include "core/service/job_slot.h"
#include "core/service/snapshot.h"
#include "ui/common/qt_text.h"
#include "ui/jobs/gui_scheduler.h"

namespace tdscope::ui {

struct JobFailure {
  QString message;
  bool cancelled = false;
  bool disconnected = false;
  QStringList losses;  ///< Of a write that was refused since it would lose data: a line for each kind.

  [[nodiscard]] static JobFailure of(const Scheduler::Failure& failure) {
    if (!failure.isLossy) return {shown(failure.message), failure.cancelled, failure.disconnected};
    JobFailure lossy{QObject::tr("It would lose data")};
    for (const std::string_view line : split(failure.message, '\n')) lossy.losses << shown(trim(line));
    lossy.losses.removeFirst();
    return lossy;
  }
};

using OnFailure = std::function<void(const JobFailure&)>;

/// A JobSlot of the GUI thread, in Qt's terms. A job with a label shows in the status bar if it takes a while.
class LatestJob : public JobSlot {
 public:
  explicit LatestJob(Lane lane = Lane::Screen) : JobSlot(GuiScheduler::instance(), lane) {}

  /// As JobSlot::start(). `work` must never capture a widget.
  template <typename Work, typename Done>
  void start(const QString& label, Work work, Done done, const OnFailure& failed = {}) {
    JobSlot::start(label.toStdString(), std::move(work), std::move(done), [failed](const Scheduler::Failure& failure) {
      if (failed) failed(JobFailure::of(failure));
    });
  }

  /// Asks one question about a dataset, and gives `take` the answer.
  template <typename Request, typename Take>
  void ask(const QString& label, const std::shared_ptr<const Snapshot>& dataset, const Request& request, Take take,
           const OnFailure& failed = {}) {
    start(
        label, [dataset, request](const Job& job) { return dataset->ask(request, job); }, std::move(take), failed);
  }

  /// The same, but `take` first gets each draft. Its second argument says whether the first is one.
  template <typename Request, typename Take>
  void askWithDrafts(const QString& label, const std::shared_ptr<const Snapshot>& dataset, const Request& request,
                     Take take, const OnFailure& failed = {}) {
    const auto work = [dataset, request, take](const Job& job, const Scheduler::Post& post) {
      return dataset->ask(request, job, [&](DraftOf<Request> draft) {
        post([take, early = std::move(draft)]() mutable { take(std::move(early), true); });
      });
    };
    start(
        label, work, [take](typename Request::Answer answer) { take(std::move(answer), false); }, failed);
  }
};

}  // namespace tdscope::ui
