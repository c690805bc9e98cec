#include "ui/state/opener.h"

#include <QStandardPaths>

#include <map>

#include "core/base/error.h"
#include "core/vocabulary/requests/sharing.h"
#include "ui/common/qt_text.h"
#include "ui/state/dataset_preferences.h"

namespace tdscope::ui {

struct Opener::Batch {
  std::vector<std::pair<OpenDatasetPtr, Key>> opened;
  QStringList problems;
  QStringList notes;
  std::optional<UnknownFile> unknown;

  /// It cannot be cancelled, since what an action has made would then be lost.
  void add(const ServicePtr& service, const Opened& dataset) {
    for (const std::string& note : dataset.facts.notes) notes << shown(note);
    opened.emplace_back(std::make_shared<const OpenDataset>(service, dataset, Job()), dataset.key);
  }

  [[nodiscard]] static Batch of(const ServicePtr& service, const Opened& dataset) {
    Batch batch;
    batch.add(service, dataset);
    return batch;
  }

  /// The dataset under the step keys that the user once gave it, if they still fit.
  Opened asRemembered(const ServicePtr& service, const Opened& dataset, const DatasetPreferences& preferences,
                      const Job& job) {
    const Snapshot plain(service, dataset);
    const OpenOptions options = preferences.optionsFor(plain.address());
    if (options == plain.options) return dataset;
    try {
      Opened again = plain.ask(ReopenRequest{options}, job);
      again.key = dataset.key;
      return again;
    } catch (const Error& error) {
      notes << tr("The remembered step keys are not used. %1").arg(shown(error.what()));
      return dataset;
    }
  }

  /// A failure is noted, and the other paths still open.
  void addAllAt(Connections& connections, const std::string& text, const Route& route, const std::string& folder,
                const DatasetPreferences& preferences, const Job& job) {
    try {
      const auto [service, path] = connections.locate(text, route, job, folder);
      const OpenAnswer found = service->ask(OpenRequest{path, preferences.optionsFor()}, job);
      if (found.isIncomplete)
        notes << tr("%1 holds too much to search in full; only the first datasets found are open.").arg(shown(path));
      const std::string host = service->remote() != nullptr ? service->remote()->host.label() + ": " : "";
      for (const std::string& problem : found.problems) problems << shown(host + problem);
      if (found.rawKey) unknown = {text, route, folder, *found.rawKey};
      for (const Opened& dataset : found.opened) add(service, asRemembered(service, dataset, preferences, job));
    } catch (const Error& error) {
      problems << shown(error.what());
    }
  }
};

void Opener::open(std::vector<std::string> paths, Then then, const Route& route, const std::string& folder) {
  run(
      tr("Opening"),
      [connections = m_connections, route, folder, all = std::move(paths),
       preferences = DatasetPreferences(m_settings)](const Job& job) {
        Batch batch;
        for (const std::string& path : all) batch.addAllAt(*connections, path, route, folder, preferences, job);
        return batch;
      },
      std::move(then));
}

void Opener::openAsBytes(const UnknownFile& file, Then then) {
  OpenOptions options = DatasetPreferences(m_settings).optionsFor();
  options.rawLeaves = {formatKey(file.key) + "=uint8"};
  run(
      tr("Opening"),
      [connections = m_connections, file, options](const Job& job) {
        const auto [service, path] = connections->locate(file.address, file.route, job, file.folder);
        const OpenRequest request{.path = path, .options = options, .onlyOne = true, .key = formatKey(file.key)};
        return Batch::of(service, service->ask(request, job).opened.at(0));
      },
      std::move(then));
}

void Opener::openSample(Then then) {
  run(
      tr("Making the sample"),
      [service = m_workspace.service()](const Job& job) {
        const std::string path =
            toPath(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)) + "/tdscope/pendulum";
        return Batch::of(service, service->ask(SampleRequest{path, true}, job));
      },
      std::move(then));
}

void Opener::openShared(const std::string& path, Then then) {
  const int earlier = m_workspace.placeOfLent();
  const OpenSharedRequest request{
      path, earlier >= 0 ? m_workspace.dataset(earlier)->options : DatasetPreferences(m_settings).optionsFor()};
  m_jobs.another().start(
      {},
      [service = m_workspace.service(), request](const Job& job) {
        return std::make_shared<const OpenDataset>(service, service->ask(request, job), job);
      },
      [this, then](OpenDatasetPtr dataset) {
        if (const int place = m_workspace.placeOfLent(); place >= 0) {
          m_workspace.refresh(place, std::move(dataset));
        } else {
          m_workspace.add(std::move(dataset));
        }
        then({});
      },
      tellingFailure(then));
}

void Opener::refreshAll(Then then) {
  using ById = std::map<int, OpenDatasetPtr>;
  ById stale;
  for (int place = 0; place < m_workspace.count(); ++place) {
    const OpenDatasetPtr& dataset = m_workspace.dataset(place);
    if (!dataset->path.empty() && !dataset->isTemporary) stale.emplace(m_workspace.idOf(place), dataset);
  }
  m_jobs.another().start(
      {},
      [stale](const Job& job) {
        ById fresh;
        for (const auto& [id, old] : stale)
          fresh[id] =
              std::make_shared<const OpenDataset>(old->service(), old->ask(ReopenRequest{old->options}, job), job);
        return fresh;
      },
      [this, then](ById fresh) {
        for (auto& [id, dataset] : fresh) {
          if (const int place = m_workspace.placeOf(id); place >= 0) m_workspace.refresh(place, std::move(dataset));
        }
        then({});
      },
      tellingFailure(then));
}

std::function<void(const JobFailure&)> Opener::tellingFailure(Then then) {
  return [this, told = std::move(then)](const JobFailure& failure) {
    emit finished({failure.message}, {});
    told({failure.message});
  };
}

void Opener::reload() {
  if (m_workspace.current() >= 0) reopen(m_workspace.dataset(m_workspace.current())->options);
}

void Opener::reopen(const OpenOptions& options, Then then) {
  run(
      tr("Reloading"),
      [source = m_workspace.dataset(m_workspace.current()), key = m_workspace.selection().key,
       options](const Job& job) {
        Opened fresh = source->ask(ReopenRequest{options}, job);
        fresh.key = key;
        return Batch::of(source->service(), fresh);
      },
      std::move(then));
}

void Opener::adopt(const ServicePtr& service, const Opened& made) {
  run({}, [service, made](const Job&) { return Batch::of(service, made); });
}

void Opener::run(const QString& label, std::function<Batch(const Job&)> work, Then then) {
  const auto finish = [this, told = std::move(then)](Batch batch) {
    for (auto& [dataset, key] : batch.opened) {
      const Remote* remote = dataset->service()->remote();
      if (!dataset->isTemporary && !dataset->isShared)
        m_settings.addRecent(dataset->address(), remote != nullptr ? remote->route.prefix : "");
      m_workspace.add(std::move(dataset), key);
    }
    emit finished(batch.problems, batch.notes);
    if (batch.unknown && batch.problems.size() == 1) emit unrecognised(*batch.unknown);
    if (told) told(batch.problems);
  };
  m_jobs.another().start(label, std::move(work), finish, [finish](const JobFailure& failure) {
    finish({.problems = failure.cancelled ? QStringList() : QStringList(failure.message)});
  });
}

}  // namespace tdscope::ui
