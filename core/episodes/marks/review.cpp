#include "core/episodes/marks/review.h"

#include <numeric>
#include <set>

#include "core/base/text.h"
#include "core/episodes/marks/mark_matching.h"

namespace tdscope {

/// The marks as they are stored at one moment, and whose they are.
class Review::Ledger {
 public:
  struct Matched {
    MarkPlaces ofFragments;  ///< Empty unless fragments are joined.
    MarkPlaces ofEpisodes;
    std::vector<std::size_t> others;

    [[nodiscard]] std::size_t count() const { return ofFragments.size() + ofEpisodes.size(); }
  };

  Ledger(const ReviewedEpisodes& all, const Job& job)
      : m_all(all), m_job(job), m_fragments(all.steps, all.fragments), m_episodes(all.steps, all.joined) {
    MarksFile own = readMarks(all.dataset);
    m_stored = std::move(own.marks);
    m_matched = match(m_stored);
    if (m_matched.count() == 0 || own.isSuperseded) inherit();
  }

  /// `isInPlace` asks for what shows that marks from elsewhere are of this data.
  Matched match(const Marks& marks, bool isInPlace = false) {
    using enum EpisodeIdentifier::Likeness;
    Matched found{.others = std::vector<std::size_t>(marks.size())};
    std::iota(found.others.begin(), found.others.end(), 0);
    const auto matchSome = [&](bool asFragments, EpisodeIdentifier::Likeness likeness) {
      if (asFragments && !m_all.joined.isJoined()) return;
      const auto isLeftOut = [&](std::size_t mark) {
        return m_all.joined.isJoined() && marks[mark].identity.isFragment == !asFragments;
      };
      const auto tried = std::ranges::stable_partition(found.others, isLeftOut);
      std::vector<std::size_t> waiting(tried.begin(), tried.end());
      found.others.erase(tried.begin(), tried.end());
      (asFragments ? m_fragments : m_episodes)
          .match(marks, waiting, likeness, asFragments ? found.ofFragments : found.ofEpisodes, m_job);
      found.others.insert(found.others.end(), waiting.begin(), waiting.end());
    };
    matchSome(true, isInPlace ? InPlace : Exact);
    matchSome(false, isInPlace ? InPlace : Loose);
    if (!isInPlace) matchSome(true, Loose);
    return found;
  }

  /// For the list that is reviewed, with no blank one.
  [[nodiscard]] ByPlace shown() const {
    ByPlace marks;
    if (listsFragments()) {
      for (const auto& [episode, mark] : m_matched.ofEpisodes) {
        for (const std::size_t fragment : m_all.joined.fragmentsOf(episode)) marks[fragment] = m_stored[mark];
      }
      for (const auto& [fragment, mark] : m_matched.ofFragments) marks[fragment] = m_stored[mark];
    } else {
      for (const auto& [episode, mark] : m_matched.ofEpisodes) marks[episode] = m_stored[mark];
      for (std::size_t episode = 0; episode < m_all.joined.size() && !m_matched.ofFragments.empty(); ++episode) {
        if (const auto merged = mergedFragmentsOf(episode)) marks[episode] = *merged;
      }
    }
    std::erase_if(marks, [](const auto& each) { return each.second.isBlank(); });
    return marks;
  }

  [[nodiscard]] bool listsFragments() const { return m_all.joined.isJoined() && !m_all.joinsById; }

  void set(bool isFragment, std::size_t place, Decision decision, const std::string& note) {
    m_job.checkpoint();
    EpisodeMark mark{(isFragment ? m_fragments : m_episodes).identify(place), decision, note};
    mark.identity.isFragment = isFragment;
    if (!isFragment) forgetFragmentsOf(place);
    (isFragment ? m_matched.ofFragments : m_matched.ofEpisodes)[place] = m_stored.size();
    m_stored.push_back(std::move(mark));
  }

  void store(const MarksWriter& writer) const {
    Marks marks;
    for (const std::size_t mark : m_matched.others) marks.push_back(m_stored[mark]);
    for (const MarkPlaces* matched : {&m_matched.ofEpisodes, &m_matched.ofFragments}) {
      for (const auto& [place, mark] : *matched) marks.push_back(m_stored[mark]);
    }
    writer.store(marks);
    // Otherwise data that is moved back would have the marks that it left with.
    if (m_leftBehind) writer.store(*m_leftBehind);
  }

 private:
  void inherit() {
    if (m_all.fragments.size() == 0) return;
    auto other = findMarksElsewhere(m_all.dataset, [&](const Marks& some) { return match(some, true).count(); });
    if (!other) return;
    const Matched found = match(other->marks, !other->isGone);
    const auto take = [&](const MarkPlaces& from, MarkPlaces& to) {
      for (const auto& [place, mark] : from) {
        to[place] = m_stored.size();
        m_stored.push_back(other->marks[mark]);
      }
    };
    for (const auto& [episode, mark] : found.ofEpisodes) forgetFragmentsOf(episode);
    take(found.ofFragments, m_matched.ofFragments);
    take(found.ofEpisodes, m_matched.ofEpisodes);
    if (other->isGone && !std::exchange(other->isSuperseded, true)) m_leftBehind = std::move(other);
  }

  void forgetFragmentsOf(std::size_t episode) {
    for (const std::size_t fragment : m_all.joined.fragmentsOf(episode)) m_matched.ofFragments.erase(fragment);
  }

  /// Empty if none of them has a mark of its own.
  [[nodiscard]] std::optional<EpisodeMark> mergedFragmentsOf(std::size_t episode) const {
    const auto fragments = m_all.joined.fragmentsOf(episode);
    if (std::ranges::none_of(fragments, [&](std::size_t each) { return m_matched.ofFragments.contains(each); }))
      return std::nullopt;
    const auto whole = m_matched.ofEpisodes.find(episode);
    EpisodeMark merged;
    std::vector<std::string> notes;
    for (const std::size_t fragment : fragments) {
      const auto own = m_matched.ofFragments.find(fragment);
      if (own == m_matched.ofFragments.end() && whole == m_matched.ofEpisodes.end()) continue;
      const EpisodeMark& mark = m_stored[(own != m_matched.ofFragments.end() ? own : whole)->second];
      merged.decision = std::max(merged.decision, mark.decision);
      if (!mark.note.empty() && std::ranges::count(notes, mark.note) == 0) notes.push_back(mark.note);
    }
    merged.note = join(notes, "; ");
    return merged;
  }

  const ReviewedEpisodes& m_all;
  const Job& m_job;
  EpisodeIdentifier m_fragments;
  EpisodeIdentifier m_episodes;
  Marks m_stored;
  Matched m_matched;
  std::optional<MarksFile> m_leftBehind;
};

Review::Review(const ReviewedEpisodes& episodes, const Job& job) : m_episodes(episodes) {
  try {
    m_marks = std::make_shared<const ByPlace>(Ledger(m_episodes, job).shown());
  } catch (const Error& error) {
    m_warning = std::string("The marks are not shown. ") + error.what();
  }
}

std::shared_ptr<const Review::ByPlace> Review::marks() const {
  const std::lock_guard lock(m_mutex);
  return m_marks;
}

void Review::change(FunctionRef<void(Ledger&)> edit, const Job& job) {
  const MarksWriter writer(m_episodes.dataset, job);
  // Read afresh, since another list or another program may have marked meanwhile.
  Ledger ledger(m_episodes, job);
  edit(ledger);
  ledger.store(writer);
  auto marks = std::make_shared<const ByPlace>(ledger.shown());
  const std::lock_guard lock(m_mutex);
  m_marks = std::move(marks);
}

void Review::mark(const std::vector<std::size_t>& places, std::optional<Decision> decision,
                  const std::optional<std::string>& note, const Job& job) {
  const auto edit = [&](Ledger& ledger) {
    ByPlace before = ledger.shown();
    for (const std::size_t place : std::set(places.begin(), places.end()))
      ledger.set(ledger.listsFragments(), place, decision.value_or(before[place].decision),
                 note.value_or(before[place].note));
  };
  change(edit, job);
}

std::vector<std::size_t> Review::adopt(const Marks& marks, const Job& job) {
  Ledger::Matched found;
  const auto edit = [&](Ledger& ledger) {
    found = ledger.match(marks);
    for (const auto& [place, mark] : found.ofEpisodes) ledger.set(false, place, marks[mark].decision, marks[mark].note);
    for (const auto& [place, mark] : found.ofFragments) ledger.set(true, place, marks[mark].decision, marks[mark].note);
  };
  change(edit, job);
  std::ranges::sort(found.others);
  return found.others;
}

}  // namespace tdscope
