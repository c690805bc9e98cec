#include "ui/window/exporter.h"

#include <QBuffer>
#include <QPdfWriter>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "core/service/download.h"
#include "core/vocabulary/requests/exports.h"
#include "ui/common/qt_text.h"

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
  ask(focus, {{"npy", tr("NumPy array")}, {"csv", tr("Comma-separated text")}, {"bin", tr("Raw bytes")}},
      [source = focus.dataset, selection = focus.subject.selection](const std::string& file, const Job& job) {
        // The file dialog has asked about replacing.
        const auto write = [&](const std::string& path, const Job& part) {
          return source->ask(ExportRequest{selection, path, true}, part);
        };
        std::vector<std::string> warnings =
            writeOnThisMachine(*source, {file, OutputKind::File, {}, true}, job, write).warnings;
        std::ranges::copy(source->guesses(), std::back_inserter(warnings));
        return warnings;
      });
}

void Exporter::exportPicture(const Focus& focus, View& view) {
  ask(focus, {{"png", tr("PNG image")}, {"pdf", tr("PDF document")}},
      [image = view.toImage(), pdf = pdfOf(view), source = focus.dataset->protectedLocalPath()](const std::string& file,
                                                                                                const Job& job) {
        const std::string extension = fileExtension(file);
        if (extension != ".png" && extension != ".pdf")
          throw Error(ErrorKind::Argument, "the name should end in .png or .pdf", file);
        const QByteArray bytes = extension == ".pdf" ? pdf : pngOf(image);
        writeStaged({file, OutputKind::File, source, true}, job,
                    [&](const std::string& staged) { writeNewFile(staged, bytes.toStdString()); });
        return std::vector<std::string>();
      });
}

void Exporter::exportReport(const Focus& focus) {
  ask({focus.dataset}, {{"html", tr("Web page")}}, [source = focus.dataset](const std::string& file, const Job& job) {
    writeOnThisMachine(*source, {file, OutputKind::File, {}, true}, job, [&](const std::string& path, const Job& part) {
      return source->ask(ReportRequest{path, true}, part);
    });
    return std::vector<std::string>();
  });
}

void Exporter::ask(const Focus& focus, const SaveFormats& formats, Write write) {
  askWhereToSave(m_window, focus.title(), formats, [this, writeTo = std::move(write)](const std::string& path) {
    m_jobs.another().start(
        tr("Exporting"), [writeTo, path](const Job& job) { return writeTo(path, job); },
        [this, path](const std::vector<std::string>& warnings) {
          const QString done = tr("Exported to %1").arg(shown(path));
          emit finished(warnings.empty() ? Tone::Good : Tone::Caution,
                        warnings.empty() ? done : done + ". " + shown(join(warnings, " ")));
        },
        [this](const JobFailure& failure) {
          emit finished(failure.cancelled ? Tone::Neutral : Tone::Bad, failure.message);
        });
  });
}

}  // namespace tdscope::ui
