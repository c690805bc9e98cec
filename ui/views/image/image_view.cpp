#include <QComboBox>

#include "core/query/picture_query.h"
#include "core/tensor/scalar.h"
#include "ui/common/qt_text.h"
#include "ui/views/picture_canvas.h"
#include "ui/views/view.h"

namespace tdscope::ui {
namespace {

/// The frame at the row cursor.
class ImageView final : public View {
 public:
  explicit ImageView(QWidget* parent)
      : View(parent), m_canvas(new PictureCanvas(this)), m_layouts(new QComboBox(this)) {
    setContent(m_canvas);
    m_layouts->setObjectName("pixelLayout");
    m_layouts->setAccessibleName(tr("Pixel layout"));
    m_layouts->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(m_layouts, &QComboBox::activated, this, [this] {
      m_job.abandon();
      m_picture.reset();
      emit cursorUseChanged();
      followCursor();
    });
    connect(m_canvas, &PictureCanvas::hoverMoved, this, &ImageView::remark);
  }

  [[nodiscard]] QWidget* controls() const override { return m_layouts; }
  [[nodiscard]] bool usesCursor() const override { return subject().shape.size() > pictureRank(pixelLayout()); }
  [[nodiscard]] QImage toImage() override { return m_canvas->image(); }

 private:
  [[nodiscard]] PixelLayout pixelLayout() const { return static_cast<PixelLayout>(m_layouts->currentData().toInt()); }

  void reset() override {
    m_job.abandon();
    m_picture.reset();
    m_canvas->setImage({});
    m_layouts->clear();
    if (!dataset()) return;
    for (const auto& [layout, title] : {std::pair{PixelLayout::ChannelsLast, tr("Height, width, channel")},
                                        {PixelLayout::ChannelsFirst, tr("Channel, height, width")},
                                        {PixelLayout::Grey, tr("Grey: height, width")}}) {
      if (fitsLayout(subject().shape, layout)) m_layouts->addItem(title, static_cast<int>(layout));
    }
    m_layouts->setCurrentIndex(m_layouts->findData(static_cast<int>(guessLayout(subject().shape))));
    followCursor();
  }

  void followCursor() override {
    // Superseding each frame by the next would show none from a slow disk, so the one under way is finished first.
    if (m_job.isRunning()) return;
    PictureRequest request{subject().selection, pixelLayout(), position()};
    if (m_picture) request.range = m_picture->range;
    m_job.start(
        {}, [source = dataset(), request](const Job&) { return queryPicture(*source, request); },
        [this, frame = position()](Picture picture) {
          take(std::move(picture));
          if (frame != position()) followCursor();
        },
        reportFailure());
  }

  void take(Picture picture) {
    m_picture = std::move(picture);
    const QImage borrowed(reinterpret_cast<const uchar*>(m_picture->argb.data()), static_cast<int>(m_picture->width),
                          static_cast<int>(m_picture->height), QImage::Format_ARGB32);
    m_canvas->setImage(borrowed.copy());
    remark();
  }

  void remark() {
    if (!m_picture) return;
    const Picture& picture = *m_picture;
    const auto pixel = m_canvas->hoveredPixel();
    if (pixel && picture.isInTile(pixel->x(), pixel->y())) {
      QStringList channels;
      const std::int64_t first = (pixel->y() * picture.width + pixel->x()) * picture.channels;
      for (std::int64_t i = 0; i < picture.channels; ++i)
        channels << shown(formatBriefly(picture.values[static_cast<std::size_t>(first + i)]));
      return emit remarked(tr("y %1, x %2:  %3")
                               .arg(pixel->y() % picture.tileHeight * picture.pixelStep)
                               .arg(pixel->x() % picture.tileWidth * picture.pixelStep)
                               .arg(channels.join(", ")));
    }
    QString text = tr("Black is %1, white is %2.")
                       .arg(shown(formatBriefly(picture.range.first)), shown(formatBriefly(picture.range.second)));
    if (picture.tileCount > 1)
      text +=
          tr(" %1 of the %2 pictures in this row.").arg(countText(picture.tilesShown), countText(picture.tileCount));
    if (picture.pixelStep > 1)
      text += tr(" One pixel in %1 each way; slice it to see all, or use the heatmap.").arg(picture.pixelStep);
    emit remarked(text);
  }

  PictureCanvas* m_canvas;
  QComboBox* m_layouts;
  std::optional<Picture> m_picture;
  LatestJob m_job;
};

int imageScore(const Subject& subject) {
  if (!subject.readable || subject.shape.size() < 2) return 0;
  return looksLikePictures(subject) ? 100 : 2;
}

}  // namespace

const ViewKind kImageView{"image", QT_TR_NOOP("Image"), imageScore, makeView<ImageView>};

}  // namespace tdscope::ui
