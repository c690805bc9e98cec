#pragma once
#include "app/cli/arguments.h"
#include "app/cli/console.h"
#include "app/cli/machines.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/selection.h"

namespace tdscope::cli {

struct OpenedTarget {
  Snapshot dataset;
  Scope scope;
};

/// The arguments by which every command names a dataset, and a part of it.
class Target {
 public:
  Target() = default;
  /// A path with no further arguments.
  Target(std::string path, OpenOptions options) : m_path(std::move(path)), m_options(std::move(options)) {}

  void declarePath(Arguments& arguments);
  /// As if --steps were given.
  void readAsSteps() { m_options.asSteps = true; }
  /// KEY as the next positional argument, with --index and --filled.
  void declareKey(Arguments& arguments);
  /// For commands whose next positional argument is taken: --key, --index, --filled and --select.
  void declareScope(Arguments& arguments);
  /// --index, --filled and --oldest-first alone.
  void declareRows(Arguments& arguments);

  /// Prints the dataset's notes, and what is guessed of its rows if the arguments or `usesRows` make that matter.
  /// Throws Error.
  [[nodiscard]] OpenedTarget open(Console& console, Machines& machines, bool usesRows = false) const;

 private:
  [[nodiscard]] OpenOptions options() const;

  std::string m_path;
  OpenOptions m_options;
  std::optional<std::string> m_length;
  std::optional<std::string> m_cursor;
  std::optional<std::string> m_timeAxis;
  std::optional<std::string> m_doneKey;
  std::optional<std::string> m_rewardKey;
  std::optional<std::string> m_idKey;
  std::optional<std::string> m_key;
  std::optional<std::string> m_index;
  bool m_filled = false;
  bool m_oldestFirst = false;
  std::vector<std::string> m_selected;
};

}  // namespace tdscope::cli
