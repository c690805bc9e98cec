#pragma once
#include <map>
#include <mutex>

#include "core/inspect/episodes.h"
#include "core/inspect/review_file.h"

namespace tdscope {

/// The stored marks of a dataset, matched with its episodes by what those hold. So a mark stays with its episode when
/// that moves, grows, or loses its start to a ring's writer, and never passes to another that takes its rows. Safe on
/// any thread.
class Review {
 public:
  using ByPlace = std::map<std::size_t, EpisodeMark>;

  /// The three must outlive it. Blocks, and throws Cancelled. Marks that cannot be read leave a warning.
  Review(const Dataset& dataset, const Steps& steps, const EpisodeList& episodes, const Job& job);

  [[nodiscard]] std::shared_ptr<const ByPlace> marks() const;
  [[nodiscard]] const std::string& warning() const { return m_warning; }
  /// Blocks, and throws Error and Cancelled; nothing has changed then.
  void mark(const std::vector<std::size_t>& places, std::optional<Decision> decision,
            const std::optional<std::string>& note, const Job& job);

 private:
  const Dataset& m_dataset;
  const Steps& m_steps;
  const EpisodeList& m_episodes;
  std::string m_warning;
  mutable std::mutex m_mutex;
  std::shared_ptr<const ByPlace> m_marks = std::make_shared<const ByPlace>();
};

}  // namespace tdscope
