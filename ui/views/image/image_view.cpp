#include "core/base/text.h"
#include "core/vocabulary/requests/pictures.h"
#include "ui/common/qt_text.h"
#include "ui/views/image/picture_canvas.h"
#include "ui/views/range_option.h"
#include "ui/views/read_ahead.h"
#include "ui/views/view.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

struct LayoutName {
  PixelLayout layout;
  const char* name;
  const char* title;
};
constexpr std::array kLayoutNames{
    LayoutName{PixelLayout::ChannelsLast, "hwc", QT_TR_NOOP("Height, width, channel")},
    LayoutName{PixelLayout::ChannelsFirst, "chw", QT_TR_NOOP("Channel, height, width")},
    LayoutName{PixelLayout::Grey, "grey", QT_TR_NOOP("Grey: height, width")},
    LayoutName{PixelLayout::FramesLast, "hwf", QT_TR_NOOP("Height, width, frame")},
    LayoutName{PixelLayout::ColourFrames, "fchw", QT_TR_NOOP("RGB frames, height, width")}};

/// The frame at the row cursor, or a contact sheet of the rows around it.
class ImageView final : public View {
 public:
  ImageView(Workspace& workspace, QWidget* parent) : View(workspace, parent), m_canvas(new PictureCanvas(this)) {
    options().addChoice("pixelLayout", tr("Pixel layout"), false);
    options().addChoice("sheet", tr("Contact sheet"), false,
                        {{"1", tr("One row")},
                         {"12", tr("Sheet of 12 rows")},
                         {"60", tr("Sheet of 60 rows")},
                         {"240", tr("Sheet of 240 rows")},
                         {"spread", tr("Sheet over all rows")}});
    m_range.emplace(options(), tr("Range"), true);
    setContent(m_canvas, tr("Picture"));
    connect(m_canvas, &PictureCanvas::hoverMoved, this, &ImageView::remark);
    connect(m_canvas, &PictureCanvas::viewportMoved, this, &ImageView::sharpen);
    connect(m_canvas, &PictureCanvas::stepped, this, [this](int direction) { pickPosition(position() + direction); });
    connect(m_canvas, &PictureCanvas::clicked, this, [this] {
      if (const auto place = hoveredPlace(); place && isSheet()) pickPosition(positionOf(place->tile));
    });
  }

  [[nodiscard]] const RowAxis* cursorAxis() const override {
    if (dataset() && subject().holdsEncodedPictures)
      return subject().kind == NodeKind::Jagged || subject().shape.size() > 1 ? &frameRows() : nullptr;
    const bool hasFrames =
        dataset() && subject().shape.size() >
                         pictureRank(chosenLayout().value_or(guessLayout(subject().shape, subject().featureRank)));
    return hasFrames ? &subject().rows : nullptr;
  }
  [[nodiscard]] QImage toImage() override { return m_canvas->image(); }

 private:
  /// A jagged leaf's plots have its values end to end, but its table has its rows.
  [[nodiscard]] const RowAxis& frameRows() const {
    return subject().holdsEncodedPictures ? subject().tableRows : subject().rows;
  }

  [[nodiscard]] std::optional<PixelLayout> chosenLayout() const {
    const auto* found = std::ranges::find(kLayoutNames, options().choice("pixelLayout"), &LayoutName::name);
    return found != kLayoutNames.end() ? std::optional(found->layout) : std::nullopt;
  }

  void reset() override {
    for (LatestJob* job : {&m_job, &m_sharpening, &m_probing}) job->abandon();
    m_ahead.stop();
    m_picture.reset();
    if (!dataset()) return m_canvas->setImage({});
    QList<OptionBar::Choice> layouts{{"automatic", tr("Detected layout")}};
    for (const LayoutName& each : kLayoutNames) {
      if (!subject().holdsEncodedPictures && fitsLayout(subject().shape, each.layout))
        layouts.append({each.name, tr(each.title)});
    }
    options().setChoices("pixelLayout", layouts);
    options().setShown("pixelLayout", layouts.size() > 2);
    for (const char* range : {"range", "rangeLow", "rangeHigh"})
      options().setShown(range, !subject().holdsEncodedPictures);
    options().setShown("sheet", cursorAxis() != nullptr);
    emit cursorUseChanged();
    followCursor();
  }

  [[nodiscard]] Slice wantedFrames() const {
    constexpr std::int64_t kSpreadFrames = 60;
    if (options().choice("sheet") == "spread") return {0, frameRows().count, ceilDiv(frameRows().count, kSpreadFrames)};
    const std::int64_t page = options().choice("sheet").toInt();
    return {position() / page * page, std::min(position() / page * page + page, frameRows().count)};
  }
  [[nodiscard]] bool isSheet() const {
    return *m_drawn.frames.stop - *m_drawn.frames.start > m_drawn.frames.step && cursorAxis() != nullptr;
  }
  [[nodiscard]] std::int64_t positionOf(std::int64_t tile) const {
    return *m_drawn.frames.start + tile * m_drawn.frames.step;
  }

  [[nodiscard]] PictureRequest requestFor(const Slice& frames) {
    return {subject().selection, chosenLayout(), frames,
            subject().holdsEncodedPictures ? RangeChoice() : m_range->choice(),
            std::clamp(static_cast<double>(width()) / std::max(height() - 30, 1), 0.5, 3.0)};
  }

  void followCursor() override {
    if (m_picture && options().choice("sheet") == "1" && cursorAxis() != nullptr &&
        ReadAhead<PictureRequest>::suits(workspace(), *dataset()))
      return play();
    m_ahead.stop();
    // Superseding each frame by the next would show none from a slow disk, so the one under way is finished first.
    if (m_job.isRunning()) return;
    const bool isDrawn = m_picture && wantedFrames().start == m_drawn.frames.start;
    if (isDrawn && !m_picture->pixels.isLossy) return frameCursor();
    const PictureRequest request = requestFor(wantedFrames());
    askWithDrafts(m_job, tr("Drawing"), request, [this, request](Picture picture, bool isDraft) {
      draw(request, std::move(picture));
      if (isDraft) return;
      sharpen();
      wantedFrames().start != request.frames.start ? followCursor() : frameCursor();
    });
  }

  void play() {
    m_job.abandon();
    const auto requestAt = [this](std::int64_t at) { return requestFor({at, at + 1}); };
    if (auto frame = m_ahead.advance(dataset(), position(), frameRows().count, workspace().playbackSpeed(), requestAt,
                                     reportFailure()))
      draw(requestAt(frame->position), std::move(frame->answer));
  }

  void draw(const PictureRequest& request, Picture picture) {
    m_drawn = request;
    m_picture = std::move(picture);
    m_canvas->setImage(takeImage(*m_picture));
    m_range->note(m_picture->range);
    setProgress(m_picture->pixels.isLossy ? Progress::Lossy : Progress::Complete);
    remark();
  }

  void frameCursor() {
    if (!isSheet()) return m_canvas->setFramed({});
    const std::int64_t tile = (position() - *m_drawn.frames.start) / m_drawn.frames.step;
    const QSize pitch(static_cast<int>(m_picture->tileWidth), static_cast<int>(m_picture->tileHeight));
    m_canvas->setFramed({QPoint(static_cast<int>(tile % m_picture->tilesAcross) * pitch.width(),
                                static_cast<int>(tile / m_picture->tilesAcross) * pitch.height()),
                         pitch - QSize(1, 1)});
  }

  /// A picture too large to draw whole gets more of its pixels where the user has zoomed in.
  void sharpen() {
    const QRect part = m_canvas->visiblePart().toAlignedRect();
    if (!m_picture || m_picture->pixelStep == 1 || m_picture->tileCount > 1 || part.isEmpty() ||
        part == m_canvas->image().rect())
      return;
    const std::int64_t step = m_picture->pixelStep;
    const Range ys{part.top() * step, (part.bottom() + 1) * step};
    const Range xs{part.left() * step, (part.right() + 1) * step};
    m_sharpening.ask({}, dataset(), DetailRequest{m_drawn, ys, xs}, [this, part, step](Picture detail) {
      const double scale = static_cast<double>(detail.pixelStep) / static_cast<double>(step);
      const QImage image = takeImage(detail);
      m_canvas->setDetail(image, {part.topLeft(), QSizeF(image.size()) * scale});
    });
  }

  [[nodiscard]] std::optional<Picture::Place> hoveredPlace() const {
    const auto pixel = m_canvas->hoveredPixel();
    return pixel && m_picture ? m_picture->placeOf(pixel->x(), pixel->y()) : std::nullopt;
  }

  void readOut(Picture::Place place) {
    QString where = tr("y %1, x %2").arg(place.y).arg(place.x);
    const std::int64_t at = positionOf(place.tile);
    if (isSheet()) where = rowsText(frameRows(), {at, at + 1}) + ", " + where;
    if (!isSheet() && m_picture->tileCount > 1) where = tr("Picture %1, ").arg(place.tile) + where;
    m_probing.ask({}, dataset(), PixelRequest{m_drawn, place}, [this, where](const std::vector<std::string>& channels) {
      emit remarked(where + ":  " + shown(join(channels, ", ")));
    });
  }

  void remark() {
    if (!m_picture) return;
    if (const auto place = hoveredPlace()) return readOut(*place);
    m_probing.abandon();
    const Picture& picture = *m_picture;
    QString text = isSheet() ? tr("Click a picture to pick its row.")
                             : tr(std::ranges::find(kLayoutNames, picture.layout, &LayoutName::layout)->title) + ".";
    if (subject().holdsEncodedPictures && !isSheet()) text = tr("Decoded from JPEG or PNG bytes.");
    text += tr(" Black is %1, white is %2.").arg(numberText(picture.range.low, 4), numberText(picture.range.high, 4));
    if (picture.tileCount > picture.tilesShown)
      text +=
          tr(" %1 of the %2 pictures in this row.").arg(countText(picture.tilesShown), countText(picture.tileCount));
    if (picture.pixelStep > 1 && !isSheet())
      text += tr(" One pixel in %1 each way until you zoom; the heatmap counts all.").arg(picture.pixelStep);
    emit remarked(text);
  }

  PictureCanvas* m_canvas;
  std::optional<RangeOption> m_range;
  PictureRequest m_drawn;
  std::optional<Picture> m_picture;
  ReadAhead<PictureRequest> m_ahead;
  LatestJob m_job;
  LatestJob m_sharpening;
  LatestJob m_probing;
};

int imageScore(const Subject& subject) {
  if (subject.holdsEncodedPictures) return 100;
  if (!subject.readable || subject.shape.size() < 2) return 0;
  if (looksLikePictures(subject.shape, *subject.dtype, subject.featureRank)) return 100;
  return subject.columnCount() > 1 ? 2 : 0;
}

}  // namespace

const ViewKind kImageView{"image", QT_TR_NOOP("Image"), imageScore, makeView<ImageView>};

}  // namespace tdscope::ui
