#pragma once
#include "app/cli/arguments.h"
#include "app/cli/console.h"
#include "core/service/snapshot.h"

namespace tdscope::cli {

/// The options that say how a dataset is read.
class Reading {
 public:
  /// A command may change these before it declares them.
  OpenOptions defaults;

  void declare(Arguments& arguments);
  /// For a command that takes several datasets: the same, and --for.
  void declareForSeveral(Arguments& arguments);

  /// Of the dataset at this place among `count`. Throws Error.
  [[nodiscard]] OpenOptions options(std::size_t place = 0, std::size_t count = 1) const;

 private:
  std::optional<std::string> m_length;
  std::optional<std::string> m_cursor;
  std::optional<std::string> m_timeAxis;
  std::optional<std::string> m_doneKey;
  std::optional<std::string> m_rewardKey;
  std::optional<std::string> m_idKey;
  std::vector<std::string> m_own;
};

/// Prints the dataset's notes, and what is guessed of its rows.
void tellOfOpening(Console& console, const Snapshot& dataset);

}  // namespace tdscope::cli
