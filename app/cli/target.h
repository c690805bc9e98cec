#pragma once
#include "app/cli/arguments.h"
#include "app/cli/console.h"
#include "app/cli/machines.h"
#include "app/cli/reading.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/selection.h"

namespace tdscope::cli {

struct OpenedTarget {
  Snapshot dataset;
  Scope scope;
};

/// Opens one dataset, and tells of it. Throws Error.
[[nodiscard]] OpenedTarget openTarget(Console& console, Machines& machines, const std::string& path,
                                      const OpenOptions& options, const std::optional<std::string>& key = {});

/// The arguments by which every command names a dataset, and a part of it.
class Target {
 public:
  /// `rows` is the command's default.
  void declarePath(Arguments& arguments, RowChoice rows = {});
  /// As if --steps were given.
  void readAsSteps() { m_reading.defaults.asSteps = true; }
  /// KEY as the next positional argument, with --index.
  void declareKey(Arguments& arguments);
  /// For commands whose next positional argument is taken: --key, --index and --select.
  void declareScope(Arguments& arguments);
  void declareIndex(Arguments& arguments);

  /// As openTarget().
  [[nodiscard]] OpenedTarget open(Console& console, Machines& machines) const;

 private:
  std::string m_path;
  Reading m_reading;
  std::optional<std::string> m_key;
  std::optional<std::string> m_index;

  std::vector<std::string> m_selected;
};

}  // namespace tdscope::cli
