#include "app/window/embedded/frame_sender.h"

#include <algorithm>
#include <cstring>

namespace tdscope::ui {
namespace {

constexpr int kFrameMilliseconds = 16;
constexpr int kSharpeningMilliseconds = 200;
constexpr int kFirstStillMilliseconds = 300;
constexpr int kStillMilliseconds = 1500;
/// One is on its way while the viewer's word on the one before comes back.
constexpr qint64 kMostUnconfirmed = 2;
constexpr int kMostLosslessPixels = 40'000;

/// One for each run of bands that have a change. Tiles are multiples of JPEG's blocks.
std::vector<QRect> changedPlaces(const QImage& before, const QImage& after) {
  if (before.size() != after.size()) return {after.rect()};
  constexpr int kTileWidth = 64;
  constexpr int kBandHeight = 16;
  constexpr std::ptrdiff_t kPixelBytes = 4;
  const auto differs = [&](QRect part) {
    for (int y = part.top(); y <= part.bottom(); ++y) {
      if (std::memcmp(before.constScanLine(y) + part.x() * kPixelBytes, after.constScanLine(y) + part.x() * kPixelBytes,
                      static_cast<std::size_t>(part.width() * kPixelBytes)) != 0)
        return true;
    }
    return false;
  };
  std::vector<QRect> places;
  for (int y = 0; y < after.height(); y += kBandHeight) {
    if (!differs(QRect(0, y, after.width(), kBandHeight) & after.rect())) continue;
    QRect band;
    for (int x = 0; x < after.width(); x += kTileWidth) {
      if (const QRect tile = QRect(x, y, kTileWidth, kBandHeight) & after.rect(); differs(tile)) band |= tile;
    }
    if (!places.empty() && places.back().bottom() + 1 == y) {
      places.back() |= band;
    } else {
      places.push_back(band);
    }
  }
  return places;
}

}  // namespace

FrameSender::FrameSender(Outbox& outbox, std::function<QImage()> takePicture)
    : m_outbox(outbox), m_takePicture(std::move(takePicture)) {
  for (QTimer* timer : {&m_nextFrame, &m_nextSharpening, &m_nextStill}) timer->setSingleShot(true);
  m_nextFrame.setTimerType(Qt::PreciseTimer);
  m_nextFrame.callOnTimeout([this] { sendChanges(); });
  m_nextSharpening.callOnTimeout([this] { sharpen(); });
  m_nextStill.callOnTimeout([this] { renewStill(); });
  m_sinceFrame.start();
}

void FrameSender::noteChange() {
  m_mayHaveChanged = true;
  if (!m_nextStill.isActive()) m_nextStill.start(m_still.isNull() ? kFirstStillMilliseconds : kStillMilliseconds);
  schedule();
}

void FrameSender::startAfresh() {
  m_hasViewer = true;
  m_confirmedCount = m_sentCount;
  m_shown = {};
  noteChange();
}

void FrameSender::confirm(qint64 number) {
  m_confirmedCount = std::clamp(number, m_confirmedCount, m_sentCount);
  schedule();
  if (!m_blurred.isEmpty() && !m_nextSharpening.isActive()) m_nextSharpening.start(kSharpeningMilliseconds);
}

bool FrameSender::maySend() const { return m_hasViewer && m_sentCount - m_confirmedCount < kMostUnconfirmed; }

void FrameSender::schedule() {
  if (m_mayHaveChanged && maySend() && !m_nextFrame.isActive())
    m_nextFrame.start(static_cast<int>(std::max<qint64>(kFrameMilliseconds - m_sinceFrame.elapsed(), 0)));
}

void FrameSender::sendChanges() {
  if (!maySend()) return;
  m_mayHaveChanged = false;
  m_sinceFrame.start();
  const QImage before = std::exchange(m_shown, m_takePicture());
  std::vector<Outbox::Patch> patches;
  for (const QRect place : changedPlaces(before, m_shown)) {
    const bool isLossy = place.width() * place.height() > kMostLosslessPixels;
    m_blurred = isLossy ? m_blurred + place : m_blurred - place;
    patches.push_back({place, isLossy});
  }
  if (patches.empty()) return;
  send(patches);
  m_nextSharpening.start(kSharpeningMilliseconds);
  m_nextStill.start(m_nextStill.interval());
}

void FrameSender::sharpen() {
  if (m_blurred.isEmpty() || m_confirmedCount < m_sentCount) return;
  const QRect place = std::exchange(m_blurred, {}).boundingRect() & m_shown.rect();
  if (!place.isEmpty()) send({{place}});
}

void FrameSender::renewStill() {
  // A viewer that confirms nothing may be behind a slow link, or gone. It gets a still now and then.
  constexpr qint64 kPatienceMilliseconds = 10'000;
  if (m_confirmedCount < m_sentCount && m_sinceFrame.elapsed() < kPatienceMilliseconds) return m_nextStill.start();
  if (m_takePicture() == m_still) return;
  if (m_confirmedCount < m_sentCount) m_sinceFrame.start();
  sendStill();
}

void FrameSender::sendStill() {
  m_still = m_takePicture();
  m_outbox.send({{"kind", "still"}, {"width", m_still.width()}, {"height", m_still.height()}}, m_still,
                {{m_still.rect()}});
}

void FrameSender::send(const std::vector<Outbox::Patch>& patches) {
  m_outbox.send(
      {{"kind", "frame"}, {"number", ++m_sentCount}, {"width", m_shown.width()}, {"height", m_shown.height()}}, m_shown,
      patches);
}

}  // namespace tdscope::ui
