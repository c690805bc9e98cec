#include "ui/state/opener.h"

#include <QStandardPaths>

#include "core/actions/sample.h"
#include "core/base/error.h"
#include "core/formats/locate.h"
#include "core/formats/open.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

struct Opener::Batch {
  std::vector<std::pair<OutlinePtr, Key>> opened;
  QStringList problems;
  QStringList notes;

  void add(DatasetPtr dataset, Key key = {}) {
    for (const std::string& note : dataset->notes) notes << shown(note);
    opened.emplace_back(Outline::of(std::move(dataset)), std::move(key));
  }

  /// A failure is noted, and the other paths still open.
  template <typename Step>
  void attempt(const Step& step) {
    try {
      step();
    } catch (const Error& error) {
      problems << shown(error.what());
    }
  }

  void addAllAt(const std::string& path, const Job& job) {
    const Located located = locateDatasets(path, job);
    if (located.incomplete)
      notes << tr("%1 holds too much to search in full; only the first datasets found are open.").arg(shown(path));
    for (const std::string& found : located.paths) {
      attempt([&] {
        const DatasetPtr dataset = openDataset(found, job);
        add(dataset, keyOfFile(*dataset, located.leafFile));
      });
    }
  }
};

void Opener::open(std::vector<std::string> paths, Then then) {
  run(
      tr("Opening"),
      [all = std::move(paths)](const Job& job) {
        Batch batch;
        for (const std::string& path : all) batch.attempt([&] { batch.addAllAt(path, job); });
        return batch;
      },
      std::move(then));
}

void Opener::openSample(Then then) {
  run(
      tr("Making the sample"),
      [](const Job& job) {
        const std::string path =
            toPath(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)) + "/tdscope/pendulum";
        if (!isDataset(path)) writeSample(path, job);
        Batch batch;
        batch.add(openDataset(path, job));
        return batch;
      },
      std::move(then));
}

void Opener::reload() {
  if (m_workspace.current() >= 0) reopen(m_workspace.outline(m_workspace.current())->dataset->options);
}

void Opener::reopen(const OpenOptions& options) {
  run(tr("Reloading"), [path = m_workspace.outline(m_workspace.current())->dataset->path,
                        key = m_workspace.selection().key, options](const Job& job) {
    Batch batch;
    batch.add(openDataset(path, job, options), key);
    return batch;
  });
}

void Opener::adopt(DatasetPtr dataset) {
  run({}, [made = std::move(dataset)](const Job&) {
    Batch batch;
    batch.add(made);
    return batch;
  });
}

void Opener::run(const QString& label, std::function<Batch(const Job&)> work, Then then) {
  const auto finish = [this, told = std::move(then)](Batch batch) {
    for (auto& [outline, key] : batch.opened) {
      if (!outline->dataset->isTemporary) m_settings.addRecent(outline->dataset->path);
      m_workspace.add(std::move(outline), key);
    }
    emit finished(batch.problems, batch.notes);
    if (told) told(batch.problems);
  };
  m_jobs.another().start(label, std::move(work), finish, [finish](const JobFailure& failure) {
    finish({.problems = failure.cancelled ? QStringList() : QStringList(failure.message)});
  });
}

}  // namespace tdscope::ui
