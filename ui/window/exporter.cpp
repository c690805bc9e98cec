#include "ui/window/exporter.h"

#include <QBuffer>
#include <QPdfWriter>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "core/remote/download.h"
#include "core/vocabulary/requests/exports.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/loss_box.h"

namespace tdscope::ui {
namespace {

QByteArray pdfOf(View& view) {
  constexpr int kPointsPerInch = 72;
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  {
    QPdfWriter page(&buffer);
    page.setResolution(view.logicalDpiX());
    page.setPageSize(QPageSize(QSizeF(view.size()) * kPointsPerInch / view.logicalDpiX(), QPageSize::Point, {},
                               QPageSize::ExactMatch));
    page.setPageMargins({});
    view.print(page);
  }
  return buffer.data();
}

QByteArray pngOf(const QImage& image) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  if (!image.save(&buffer, "PNG")) throw Error(ErrorKind::Unavailable, "there is no picture yet");
  return buffer.data();
}

}  // namespace

void Exporter::exportValues(const Focus& focus) {
  SaveFormats formats;
  for (const bool holdsOneLeaf : {true, false}) {
    for (const OutputFormat& format : outputFormats()) {
      if (format.holdsOneLeaf == holdsOneLeaf && format.kind == OutputKind::File)
        formats.emplace_back(shown(format.suffixes[0].substr(1)), shown(format.name));
    }
  }
  ask(focus, formats,
      [source = focus.dataset, selection = focus.subject.selection](const std::string& file, bool allowsLoss,
                                                                    const Job& job) {
        // The file dialog has asked about replacing.
        const auto write = [&](const std::string& path, const Job& part) {
          return source->ask(ExportRequest{selection, path, true, allowsLoss}, part);
        };
        return writeOnThisMachine(*source, datasetDestination(file, true), job, write).caveats;
      });
}

void Exporter::exportPicture(const Focus& focus, View& view) {
  ask(focus, {{"png", tr("PNG image")}, {"pdf", tr("PDF document")}},
      [image = view.toImage(), pdf = pdfOf(view), source = focus.dataset->protectedLocalPath()](
          const std::string& file, bool /*allowsLoss*/, const Job& job) {
        const std::string extension = fileExtension(file);
        if (extension != ".png" && extension != ".pdf")
          throw Error(ErrorKind::Argument, "the name should end in .png or .pdf", file);
        const QByteArray bytes = extension == ".pdf" ? pdf : pngOf(image);
        writeStaged({file, OutputKind::File, source, true}, job,
                    [&](const std::string& staged) { writeNewFile(staged, bytes.toStdString()); });
        return Caveats();
      });
}

void Exporter::exportReport(const Focus& focus) {
  ask({focus.dataset}, {{"html", tr("Web page")}},
      [source = focus.dataset](const std::string& file, bool /*allowsLoss*/, const Job& job) {
        writeOnThisMachine(*source, {file, OutputKind::File, {}, true}, job,
                           [&](const std::string& path, const Job& part) {
                             return source->ask(ReportRequest{path, true}, part);
                           });
        return Caveats();
      });
}

void Exporter::ask(const Focus& focus, const SaveFormats& formats, Write write) {
  askWhereToSave(m_window, focus.title(), formats,
                 [this, writeTo = std::move(write)](const std::string& file) { start(writeTo, file, false); });
}

void Exporter::start(const Write& write, const std::string& file, bool allowsLoss) {
  m_jobs.another().start(
      tr("Exporting"), [write, file, allowsLoss](const Job& job) { return write(file, allowsLoss, job); },
      [this, file](const Caveats& caveats) {
        const QString done = tr("Exported to %1").arg(shown(file));
        const std::string remarks = join(caveats.sentences(), " ");
        emit finished(remarks.empty() ? Tone::Good : Tone::Caution,
                      remarks.empty() ? done : done + ". " + shown(remarks));
      },
      [this, write, file](const JobFailure& failure) {
        if (failure.losses.isEmpty())
          return emit finished(failure.cancelled ? Tone::Neutral : Tone::Bad, failure.message);
        askToAllowLoss(m_window, failure.losses, [this, write, file] { start(write, file, true); });
      });
}

}  // namespace tdscope::ui
