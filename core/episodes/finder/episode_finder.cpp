// One walk over the steps, in order of time, that cuts them into episodes.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>

#include "core/base/error.h"
#include "core/base/function_ref.h"
#include "core/base/parallel.h"
#include "core/episodes/finder/episodes.h"
#include "core/expression/computed.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope {
namespace {

/// A stretch of a tensor that has `width` values for each step. One that is absent reads as 0.
class StepColumn {
 public:
  explicit StepColumn(const std::optional<Tensor>& tensor, std::int64_t width = 1) : m_width(width) {
    if (!tensor) return;
    m_reader.emplace(*tensor);
    m_dtype = tensor->dtype();
    m_bytesEach = width * itemBytes(m_dtype) * tensor->source()->bytesReadEach();
    m_prefersOrder = tensor->source()->prefersOrder();
  }

  [[nodiscard]] bool exists() const { return m_reader.has_value(); }
  [[nodiscard]] std::int64_t width() const { return m_width; }
  [[nodiscard]] std::int64_t bytesEach() const { return m_bytesEach; }
  [[nodiscard]] bool prefersOrder() const { return m_prefersOrder; }

  /// Adds those at which it may be anything but 0.
  void addWrittenSteps(Ranges& steps, std::int64_t stepCount) const {
    if (!m_reader || m_width == 0) return;
    if (holeValue(m_dtype) != 0) return steps.push_back({0, stepCount});
    for (const Range& stored : m_reader->storedPositions())
      steps.push_back({stored.begin / m_width, ceilDiv(stored.end, m_width)});
  }

  /// With no steps, it reads as 0 until the next call.
  void load(Range steps) {
    if (!m_reader) return;
    m_reader->doneWith(m_held);
    m_held = {steps.begin * m_width, steps.end * m_width};
    m_values.resize(static_cast<std::size_t>(m_held.size()));
    if (m_held.empty()) return;
    m_stored = m_reader->view(m_held);
    toReals(m_dtype, m_stored, m_values.data(), m_held.size());
  }

  void verify() {
    if (m_reader) m_reader->verify();
  }

  [[nodiscard]] double at(std::int64_t step, std::int64_t element = 0) const {
    return m_values.empty() ? 0 : m_values[static_cast<std::size_t>(step * m_width + element - m_held.begin)];
  }

  /// For a column of one 8-byte value a step, which a double might round.
  [[nodiscard]] std::uint64_t bitsAt(std::int64_t step) const {
    std::uint64_t bits = 0;
    if (!m_values.empty())
      std::memcpy(&bits, m_stored + (step - m_held.begin) * std::int64_t{sizeof bits}, sizeof bits);
    return bits;
  }

 private:
  std::optional<RegionReader> m_reader;
  DType m_dtype = DType::Bool;
  std::int64_t m_width;
  std::int64_t m_bytesEach = 0;
  bool m_prefersOrder = false;
  Range m_held;
  const std::byte* m_stored = nullptr;
  std::vector<double> m_values;
};

/// The episode that one track is in.
struct TrackedEpisode {
  bool isOpen = false;
  bool isClipped = false;
  std::size_t number = 0;  ///< In the order in which episodes start.
  EpisodeList::Fragments::Span span;
  std::vector<double> agentReturns;
};

class EpisodeFinder {
 public:
  using OnEnd = FunctionRef<void(const TrackedEpisode&, Ending)>;

  EpisodeFinder(const Steps& steps, OnEnd onEnd)
      : m_steps(steps),
        m_onEnd(onEnd),
        m_done(steps.done()),
        m_terminated(steps.terminated()),
        m_truncated(steps.truncated()),
        m_ids(steps.trajectoryIds()),
        m_mask(steps.mask()),
        m_first(steps.layout().roles ? steps.first() : std::nullopt),
        m_rowLength(steps.timeAxis() == 1 ? steps.batchSize()[1] : 0),
        m_tracks(static_cast<std::size_t>(steps.stride())) {
    if (!m_done.exists() && !m_ids.exists() && !m_mask.exists())
      throw Error(ErrorKind::Argument,
                  "there is no next/done, next/terminated, next/truncated or trajectory id to find episodes by");
    constexpr std::size_t kMostAgents = 64;
    const auto widthOf = [&](const Tensor& leaf) {
      return elementCount(withLeading(leaf.shape(), steps.batchSize().size(), {}));
    };
    for (const Key& key : steps.rewardKeys()) m_agentCount += static_cast<std::size_t>(widthOf(*steps.leaf(key)));
    const bool isFewValues = m_agentCount <= kMostAgents;
    if (m_agentCount < 2 || !isFewValues) m_agentCount = 0;
    for (const Key& key : steps.rewardKeys()) {
      const Tensor& reward = *steps.leaf(key);
      m_rewards.push_back(isFewValues ? StepColumn(reward, widthOf(reward))
                                      : StepColumn(reduced(Reduction::Sum, reward, steps.batchSize().size())));
    }
    m_columns = {&m_done, &m_terminated, &m_truncated, &m_ids, &m_mask, &m_first};
    for (StepColumn& reward : m_rewards) m_columns.push_back(&reward);
  }

  [[nodiscard]] std::size_t agentCount() const { return m_agentCount; }
  [[nodiscard]] bool hasIds() const { return m_ids.exists(); }

  /// Parts of many rows, since each also reads on to the end of its last episodes.
  [[nodiscard]] ScanCut cut() const {
    constexpr std::int64_t kFewestRows = 4096;
    const Ranges written = writtenSteps({0, m_steps.count()});
    std::int64_t bytesEach = 0;
    for (const StepColumn* column : m_columns) bytesEach += column->bytesEach();
    ScanCut cut =
        ScanCut::evenly(written, m_steps.count(),
                        std::max(kFewestRows * m_steps.stride(), totalSize(written) / kMostShards), bytesEach);
    cut.isInOrder = std::ranges::any_of(m_columns, &StepColumn::prefersOrder);
    return cut;
  }

  /// An episode that is under way at either end of `steps` is cut there.
  void walk(Range steps, const Job& job) {
    walkOn(steps, writtenSteps(steps), job);
    endAll();
  }

  /// Each episode that starts within `starts` comes out as in a walk of all the steps. Others near it may be cut.
  void walkThoseStarting(Range starts, const Ranges& written, const Job& job) {
    // Whether a step starts an episode depends only on the one before it in its track.
    Range steps{std::max<std::int64_t>(starts.begin - m_steps.stride(), 0), starts.end};
    const auto goesOn = [&](const TrackedEpisode& each) {
      return each.isOpen && each.span.first >= starts.begin && each.span.first < starts.end;
    };
    walkOn(steps, written, job);
    for (std::int64_t length = 64 * m_steps.stride();
         steps.end < m_steps.count() && std::ranges::any_of(m_tracks, goesOn); length *= 2) {
      steps = {steps.end, std::min(steps.end + length, m_steps.count())};
      walkOn(steps, written, job.part(0, 1));
    }
    endAll();
  }

 private:
  void endAll() {
    for (TrackedEpisode& track : m_tracks) end(track, Ending::Unfinished);
  }

  void walkOn(Range steps, const Ranges& written, const Job& job) {
    constexpr std::int64_t kStepsAtOnce = 16384;
    const std::int64_t total = totalSize(written);
    std::int64_t at = steps.begin;
    for (const Range& whole : written) {
      const Range run = whole.clippedTo(steps);
      if (run.empty()) continue;
      takeHole({at, run.begin}, job);
      for (at = run.begin; at < run.end;) {
        job.checkpoint();
        const Range some{at, std::min(at + kStepsAtOnce, run.end)};
        for (StepColumn* column : m_columns) column->load(some);
        for (; at < some.end; ++at) take(at);
        for (StepColumn* column : m_columns) column->verify();
        job.advance(some.size(), total);
      }
    }
    takeHole({at, steps.end}, job);
    for (StepColumn* column : m_columns) column->verify();
  }

  [[nodiscard]] Ranges writtenSteps(Range steps) const {
    Ranges each;
    // The reasons for an end matter only where there is one.
    for (const StepColumn* column : m_columns) {
      if (column != &m_terminated && column != &m_truncated) column->addWrittenSteps(each, m_steps.count());
    }
    std::ranges::sort(each, {}, &Range::begin);
    Ranges joined;
    for (const Range& range : each) appendRange(joined, range.clippedTo(steps));
    return joined;
  }

  TrackedEpisode& trackOf(std::int64_t step) {
    return m_tracks[m_tracks.size() == 1 ? 0 : static_cast<std::size_t>(step) % m_tracks.size()];
  }

  void end(TrackedEpisode& episode, Ending ending) {
    if (std::exchange(episode.isOpen, false)) m_onEnd(episode, ending);
  }

  /// Steps that are all zeros. After a track's first, the others only lengthen its episode.
  void takeHole(Range steps, const Job& job) {
    for (StepColumn* column : m_columns) column->load({});
    const auto stride = std::ssize(m_tracks);
    for (Range part{0, steps.begin}; part.end < steps.end;) {
      job.checkpoint();
      part = {part.end, m_rowLength > 0 ? std::min(steps.end, (part.end / m_rowLength + 1) * m_rowLength) : steps.end};
      for (std::int64_t step = part.begin; step < std::min(part.begin + stride, part.end); ++step) {
        take(step);
        trackOf(step).span.length += (part.end - 1 - step) / stride;
      }
    }
  }

  void take(std::int64_t step) {
    TrackedEpisode& episode = trackOf(step);
    if (m_rowLength > 0 && step % m_rowLength == 0) end(episode, Ending::Unfinished);
    const std::uint64_t idBits = m_ids.bitsAt(step);
    const bool isPadding = m_mask.exists() && m_mask.at(step) == 0;
    if (isPadding || episode.span.idBits != idBits || m_first.at(step) != 0) end(episode, Ending::Cut);
    if (isPadding) return;
    if (!std::exchange(episode.isOpen, true)) {
      episode.number = m_started++;
      episode.isClipped = (m_first.exists() && m_first.at(step) == 0) ||
                          std::ranges::binary_search(m_steps.layout().clippedStarts, step);
      episode.span = {.first = step, .idBits = idBits};
      episode.agentReturns.assign(m_agentCount, 0);
    }
    ++episode.span.length;
    std::size_t agent = 0;
    for (const StepColumn& reward : m_rewards) {
      for (std::int64_t element = 0; element < reward.width(); ++element) {
        episode.span.totalReturn += reward.at(step, element);
        if (m_agentCount > 0) episode.agentReturns[agent++] += reward.at(step, element);
      }
    }
    if (m_done.at(step) == 0) return;
    end(episode, m_terminated.at(step) != 0 ? Ending::Terminated
                                            : (m_truncated.at(step) != 0 ? Ending::Truncated : Ending::Done));
  }

  const Steps& m_steps;
  OnEnd m_onEnd;
  StepColumn m_done;
  StepColumn m_terminated;
  StepColumn m_truncated;
  StepColumn m_ids;
  StepColumn m_mask;
  StepColumn m_first;
  std::vector<StepColumn> m_rewards;
  std::vector<StepColumn*> m_columns;
  std::size_t m_agentCount = 0;
  std::int64_t m_rowLength;  // where each row is a track of its own; else 0
  std::vector<TrackedEpisode> m_tracks;
  std::size_t m_started = 0;
};

using Fragments = EpisodeList::Fragments;

/// The episodes that a walk meets.
Fragments fragmentsMet(const Steps& steps, FunctionRef<void(EpisodeFinder&)> walk) {
  Fragments all;
  const auto keep = [&all](const TrackedEpisode& episode, Ending ending) {
    while (all.spans.size() <= episode.number) {
      all.spans.emplace_back();
      all.endings.emplace_back();
      all.agentReturns.insert(all.agentReturns.end(), all.agentCount, 0);
    }
    all.spans[episode.number] = episode.span;
    all.endings[episode.number] = ending;
    if (episode.isClipped) all.clippedStarts.push_back(episode.span.first);
    for (std::size_t agent = 0; agent < all.agentCount; ++agent)
      all.agentReturns[episode.number * all.agentCount + agent] = episode.agentReturns[agent];
  };
  EpisodeFinder finder(steps, keep);
  all.agentCount = finder.agentCount();
  all.hasIds = finder.hasIds();
  all.firstWholeStart = steps.hasWrapped() ? steps.stride() : 0;
  walk(finder);
  std::ranges::sort(all.clippedStarts);
  return all;
}

/// The episodes within `range`, as if there were no other steps.
Fragments fragmentsWithin(const Steps& steps, Range range, const Job& job) {
  return fragmentsMet(steps, [&](EpisodeFinder& finder) { finder.walk(range, job); });
}

/// In place, since there may be millions.
Fragments onlyThoseStarting(Fragments all, Range starts) {
  const auto isOutside = [starts](std::int64_t first) { return first < starts.begin || first >= starts.end; };
  const auto agents = static_cast<std::ptrdiff_t>(all.agentCount);
  while (!all.spans.empty() && isOutside(all.spans.front().first)) {
    all.spans.pop_front();
    all.endings.pop_front();
    all.agentReturns.erase(all.agentReturns.begin(), all.agentReturns.begin() + agents);
  }
  while (!all.spans.empty() && isOutside(all.spans.back().first)) all.spans.pop_back();
  all.endings.resize(all.spans.size());
  all.agentReturns.resize(all.spans.size() * all.agentCount);
  std::erase_if(all.clippedStarts, isOutside);
  return all;
}

}  // namespace

void Fragments::append(const Fragments& other, Range starts, std::int64_t shift) {
  for (std::size_t i = 0; i < other.spans.size(); ++i) {
    const std::int64_t first = other.spans[i].first - shift;
    if (first < starts.begin || first >= starts.end) continue;
    spans.emplace_back(other.spans[i]).first = first;
    endings.push_back(other.endings[i]);
    if (std::ranges::binary_search(other.clippedStarts, first + shift)) clippedStarts.push_back(first);
    for (std::size_t agent = 0; agent < agentCount; ++agent)
      agentReturns.push_back(other.agentReturns[i * agentCount + agent]);
  }
}

void Fragments::merge(Fragments later) {
  const auto moveOver = [](auto& from, auto& to) {
    for (; !from.empty(); from.pop_front()) to.push_back(from.front());  // so that none is held twice
  };
  moveOver(later.spans, spans);
  moveOver(later.endings, endings);
  moveOver(later.agentReturns, agentReturns);
  clippedStarts.insert(clippedStarts.end(), later.clippedStarts.begin(), later.clippedStarts.end());
}

ScanPlan<Fragments> FragmentsOf::plan(const Steps& steps) {
  const auto runParts = [&steps](const ScanCut& cut, Range parts, const Job& job) {
    // Each walk decodes the chunks at its ends for itself, so there are only enough for the cores.
    constexpr double kBytesWorthAWalk = 4 * kMiB;
    const double worthwhile =
        std::min<double>(cut.bytesOf(parts) / kBytesWorthAWalk, std::thread::hardware_concurrency());
    const std::int64_t walks = cut.isInOrder ? 1 : std::clamp<std::int64_t>(std::llround(worthwhile), 1, parts.size());
    std::vector<Fragments> found(static_cast<std::size_t>(walks));
    parallelFor(found.size(), [&](std::size_t i) {
      const auto partOf = [&](std::size_t walk) {
        return parts.begin + parts.size() * static_cast<std::int64_t>(walk) / walks;
      };
      const Range starts = cut.positionsOf({partOf(i), partOf(i + 1)});
      Fragments met =
          fragmentsMet(steps, [&](EpisodeFinder& finder) { finder.walkThoseStarting(starts, cut.stored, job); });
      found[i] = onlyThoseStarting(std::move(met), starts);
    });
    return found;
  };
  const auto ignore = [](const TrackedEpisode&, Ending) {};
  return {EpisodeFinder(steps, ignore).cut(), runParts};
}

EpisodeList findFragments(const Steps& steps, const Job& job) { return FragmentsOf::plan(steps).run(job); }

ExtendedEpisodes extendEpisodes(const EpisodeList& earlier, const Steps& steps, std::int64_t droppedSteps,
                                std::int64_t settled, const Job& job) {
  const Fragments& old = earlier.fragments();
  const std::int64_t rowSteps = elementCount(withLeading(steps.batchSize(), 1, {}));
  // How an episode ended may rest on the step after its last.
  const auto reach = [&](const Fragments::Span& span) {
    return span.first - droppedSteps + span.length * steps.stride() + 1;
  };
  std::size_t begin = 0;
  std::int64_t headEnd = 0;
  for (; begin < old.spans.size() && old.spans[begin].first < droppedSteps; ++begin)
    headEnd = std::max(headEnd, reach(old.spans[begin]));
  std::size_t end = begin;
  while (end < old.spans.size() && reach(old.spans[end]) <= settled) ++end;
  if (end == begin || headEnd > settled) return {findFragments(steps, job)};

  // What is left of an episode that has lost its start begins in the first row, maybe beside a whole one.
  const std::int64_t from = droppedSteps > 0 ? std::max(old.spans[begin].first - droppedSteps, rowSteps) : 0;
  for (; begin < end && old.spans[begin].first - droppedSteps < from; ++begin)
    headEnd = std::max(headEnd, reach(old.spans[begin]));
  if (end == begin) return {findFragments(steps, job)};
  const std::int64_t until = old.spans[end - 1].first - droppedSteps + 1;
  const std::int64_t firstUnread =
      end < old.spans.size() ? std::min(old.spans[end].first - droppedSteps, settled) : until;
  // A row earlier, so that an episode which is under way there is not taken for one that starts after `until`.
  const std::int64_t tailBegin = std::max<std::int64_t>(firstUnread / rowSteps - 1, 0) * rowSteps;
  const Fragments head = fragmentsWithin(steps, {0, headEnd}, job.part(0, 1));
  const Fragments tail = fragmentsWithin(steps, {tailBegin, steps.count()}, job);
  if (tail.agentCount != old.agentCount || tail.hasIds != old.hasIds) return {findFragments(steps, job)};

  auto all = std::make_shared<Fragments>(
      Fragments{.agentCount = old.agentCount, .hasIds = old.hasIds, .firstWholeStart = tail.firstWholeStart});
  all->append(head, {0, from}, 0);
  const auto reusedAt = std::ssize(all->spans);
  all->append(old, {from, until}, droppedSteps);
  all->append(tail, {std::max(firstUnread, until), steps.count()}, 0);
  return {EpisodeList(all), {static_cast<std::int64_t>(begin), static_cast<std::int64_t>(end)}, reusedAt};
}

}  // namespace tdscope
