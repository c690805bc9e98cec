#include "app/window/embedded/outbox.h"

#include <fcntl.h>
#include <turbojpeg.h>
#include <unistd.h>

#include <QBuffer>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>

#include <memory>

namespace tdscope::ui {
namespace {

QByteArray asPng(const QImage& picture) {
  constexpr int kQuickest = 85;  // Qt's "quality" for zlib's first level
  QBuffer bytes;
  picture.save(&bytes, "PNG", kQuickest);
  return bytes.data();
}

/// Ten times as quick as PNG. Empty if it fails.
QByteArray asJpeg(const QImage& picture) {
  constexpr int kQuality = 88;
  const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), tjDestroy);
  unsigned char* start = nullptr;
  unsigned long size = 0;
  const int status =
      tjCompress2(encoder.get(), picture.constBits(), picture.width(), static_cast<int>(picture.bytesPerLine()),
                  picture.height(), TJPF_BGRX, &start, &size, TJSAMP_444, kQuality, TJFLAG_FASTDCT);
  const std::unique_ptr<unsigned char, decltype(&tjFree)> bytes(start, tjFree);
  return status == 0 ? QByteArray(reinterpret_cast<const char*>(start), static_cast<qsizetype>(size)) : QByteArray();
}

}  // namespace

Outbox::Outbox() : m_descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  m_thread.setMaxThreadCount(1);
}

void Outbox::send(const QJsonObject& message, const QImage& picture, const std::vector<Patch>& patches) {
  m_thread.start([descriptor = m_descriptor, header = message, picture, patches]() mutable {
    QJsonArray listed;
    QByteArray payload;
    for (const auto& [place, isLossy] : patches) {
      const QByteArray bytes = (isLossy ? asJpeg : asPng)(picture.copy(place));
      listed << QJsonObject{
          {"x", place.x()}, {"y", place.y()}, {"type", isLossy ? "image/jpeg" : "image/png"}, {"bytes", bytes.size()}};
      payload += bytes;
    }
    header["patches"] = listed;
    // If this fails the host has gone, and the window hears of that on its socket.
    QFile output;
    if (output.open(descriptor, QIODevice::WriteOnly))
      output.write(QJsonDocument(header).toJson(QJsonDocument::Compact) + '\n' + payload);
  });
}

}  // namespace tdscope::ui
