#pragma once
#include <QObject>
#include <QStringList>

#include "core/remote/connections.h"
#include "ui/jobs/job_set.h"
#include "ui/state/settings.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

/// A file that no format recognises, as open() was given it. It may hold bare values.
struct UnknownFile {
  std::string address;
  Route route;
  std::string folder;
  Key key;
};

/// Turns paths into datasets in the workspace, off the GUI thread.
class Opener final : public QObject {
  Q_OBJECT
 public:
  Opener(Workspace& workspace, Settings& settings, std::shared_ptr<Connections> connections)
      : m_workspace(workspace), m_settings(settings), m_connections(std::move(connections)) {}

  /// Told of one request alone, after finished().
  using Then = std::function<void(const QStringList& problems)>;

  /// A path may be a dataset, one of its files, or a folder that holds datasets, here or at an address. A relative one
  /// is in `folder`, if that is given.
  void open(std::vector<std::string> paths, Then then = {}, const Route& route = Route::fromEnvironment(),
            const std::string& folder = {});
  /// Shows it as bytes, and selects them.
  void openAsBytes(const UnknownFile& file, Then then);
  /// Writes the sample into the user's cache first, if it is not there.
  void openSample(Then then = {});
  /// Shows what another process shares. It takes the place of an earlier snapshot, and keeps its selection and options.
  void openShared(const std::string& path, Then then);
  /// Takes a new snapshot of the current dataset, and keeps the selection.
  void reload();
  /// The same for every dataset that has a path. The views keep the old values until the new are there.
  void refreshAll(Then then);
  /// reload(), read in another way.
  void reopen(const OpenOptions& options, Then then = {});
  /// Adds what an action has made.
  void adopt(const ServicePtr& service, const Opened& made);

 signals:
  /// One request is over. `problems` has a line for each path that did not open, and `notes` for each remark.
  void finished(const QStringList& problems, const QStringList& notes);
  /// Follows finished(), where this file was the request's only problem.
  void unrecognised(const tdscope::ui::UnknownFile& file);

 private:
  struct Batch;
  [[nodiscard]] std::function<void(const JobFailure&)> tellingFailure(Then then);
  void run(const QString& label, std::function<Batch(const Job&)> work, Then then = {});

  Workspace& m_workspace;
  Settings& m_settings;
  std::shared_ptr<Connections> m_connections;
  JobSet m_jobs;
};

}  // namespace tdscope::ui
