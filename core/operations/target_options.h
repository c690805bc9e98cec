#pragma once
#include "core/operations/operation.h"

namespace tdscope {

/// How a dataset is read. Python's `open` has these too.
void declareOpenOptions(Options& options, OpenOptions& reading);

/// The arguments by which the command line names what an operation runs on.
class TargetOptions {
 public:
  explicit TargetOptions(const OperationInfo& operation);
  /// Those that name this.
  TargetOptions(const OperationInfo& operation, const Target& target);

  void declare(Options& options);
  /// Tells of each dataset's notes and guesses. Throws Error and Cancelled.
  [[nodiscard]] Target open(FrontEnd& frontEnd) const;

 private:
  [[nodiscard]] OpenOptions readingOf(std::size_t place, std::size_t count) const;
  [[nodiscard]] Target openSeveral(FrontEnd& frontEnd) const;

  Takes m_takes;
  bool m_opensAsSteps;
  OpenOptions m_reading;
  std::string m_path;
  std::string m_otherPath;
  std::vector<std::string> m_paths;
  std::vector<std::string> m_ownOptions;  // "N:OPTION"
  std::optional<std::string> m_key;
  std::string m_index;
  std::vector<std::string> m_selected;
};

/// The options that open it again with these rows, less those that change nothing in it.
[[nodiscard]] OpenOptions optionsToReopen(const Snapshot& dataset, const std::optional<RowChoice>& rows);

}  // namespace tdscope
