#pragma once
#include "core/operations/table.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/requests/episodes.h"
#include "core/vocabulary/tensors/index.h"

namespace tdscope {

/// Some episodes of a list. They are fetched a page at a time, so they are best visited in order. The dataset and the
/// list must outlive this.
class EpisodePages {
 public:
  /// `picked` counts their places in the list. Throws Error if it does not fit.
  EpisodePages(const Snapshot& dataset, const FoundEpisodes& found, const Index& picked = {}, const Job& job = {})
      : m_dataset(dataset),
        m_found(found),
        m_places(applyIndex(Layout::contiguous({found.count}, 1), picked)),
        m_job(job.stopToken()) {}

  [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(m_places.elementCount()); }
  [[nodiscard]] std::vector<std::int64_t> places() const { return placesOf({0, m_places.elementCount()}); }
  // These block, and throw Error and Cancelled. What they give holds until the next call.
  [[nodiscard]] const EpisodeSummary& at(std::size_t i) {
    const std::size_t place = fetch(i);
    return m_page.episodes.at(place);
  }
  [[nodiscard]] std::span<const double> agentReturnsAt(std::size_t i) { return m_page.agentReturnsOf(fetch(i)); }

  [[nodiscard]] Table table();

 private:
  [[nodiscard]] std::vector<std::int64_t> placesOf(Range items) const;
  /// Returns its place on the page.
  std::size_t fetch(std::size_t i);

  const Snapshot& m_dataset;
  const FoundEpisodes& m_found;
  Layout m_places;
  Job m_job;
  Range m_held;
  EpisodePage m_page;
};

/// The columns of episodes, but for their agents' returns.
[[nodiscard]] Table tableOfEpisodes(const FoundEpisodes& found, std::size_t count,
                                    const std::function<const EpisodeSummary&(std::size_t)>& at);

}  // namespace tdscope
