#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>

#include "core/base/text.h"
#include "ui/episodes/return_curve.h"
#include "ui/episodes/side_pages.h"

namespace tdscope::ui {
namespace {

class LivePage final : public DatasetPage {
 public:
  LivePage(Workspace& workspace, int id, std::shared_ptr<EpisodeBook> episodes, const Follower& follower)
      : DatasetPage(workspace, id, "live"),
        m_episodes(std::move(episodes)),
        m_follower(follower),
        m_fill(new QProgressBar(this)),
        m_curve(new ReturnCurve("liveReturns", *m_episodes, this)) {
    m_fill->setObjectName("liveFill");
    m_fill->setAccessibleName(tr("Filled"));
    m_fill->setRange(0, kFillSteps);
    m_fill->setFixedSize(10 * fontMetrics().averageCharWidth(), fontMetrics().height());
    auto* head = new QHBoxLayout;
    head->addWidget(m_fill);
    head->addWidget(&summary(), 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    layout->addLayout(head);
    layout->addWidget(m_curve, 1);
    connect(&follower, &Follower::looked, this, &LivePage::describe);
    connect(m_episodes.get(), &EpisodeBook::changed, this, &LivePage::describe);
  }

 private:
  static constexpr int kFillSteps = 1000;

  void showEvent(QShowEvent* /*event*/) override {
    if (dataset() && !dataset()->stepLayout.empty()) m_episodes->askOnce();
    describe();
  }

  void describe() {
    if (!dataset() || !isVisible()) return;
    const OpenDataset& newest = *workspace().newest(place());
    const std::int64_t capacity = newest.batchSize.empty() ? 0 : newest.batchSize[0];
    const std::int64_t filled = filledRowsOf(newest.rows, newest.batchSize);
    m_fill->setValue(
        capacity > 0 ? static_cast<int>(kFillSteps * static_cast<double>(filled) / static_cast<double>(capacity)) : 0);
    QStringList parts;
    if (!m_follower.isFollowing()) parts << tr("Not following (F6)");
    if (const auto rate = m_follower.stepsPerSecond()) parts << tr("%1 steps/s").arg(countText(std::llround(*rate)));
    if (m_episodes->listed()) parts << shown(formatCount(m_episodes->counts().all, "episode", "episodes"));
    const std::string rows = newest.describeRows();
    parts << shown(rows.empty() ? formatCount(filled, "row", "rows") : rows);
    summarise(parts.join("  ·  "));
  }

  std::shared_ptr<EpisodeBook> m_episodes;
  const Follower& m_follower;
  QProgressBar* m_fill;
  ReturnCurve* m_curve;
};

}  // namespace

DatasetPage* makeLivePage(Workspace& workspace, int id, std::shared_ptr<EpisodeBook> episodes,
                          const Follower& follower) {
  return new LivePage(workspace, id, std::move(episodes), follower);
}

}  // namespace tdscope::ui
