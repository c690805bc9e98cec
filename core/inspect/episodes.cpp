#include "core/inspect/episodes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/base/error.h"
#include "core/expression/computed.h"
#include "core/tensor/convert.h"
#include "core/tensor/region_reader.h"

namespace tdscope {
namespace {

/// A stretch of a tensor that has `width` values for each step. One that is absent reads as `fallback`.
class StepColumn {
 public:
  StepColumn(const std::optional<Tensor>& tensor, std::int64_t width, double fallback = 0)
      : m_width(width), m_fallback(fallback) {
    if (!tensor) return;
    m_reader.emplace(*tensor);
    m_dtype = tensor->dtype();
  }

  [[nodiscard]] bool exists() const { return m_reader.has_value(); }
  [[nodiscard]] std::int64_t width() const { return m_width; }
  void load(Range steps) {
    if (!m_reader) return;
    m_reader->doneWith(m_held);
    m_held = {steps.begin * m_width, steps.end * m_width};
    m_values.resize(static_cast<std::size_t>(m_held.size()));
    toReals(m_dtype, m_reader->view(m_held), m_values.data(), m_held.size());
    m_reader->verify();
  }
  [[nodiscard]] double at(std::int64_t step, std::int64_t element = 0) const {
    return m_reader ? m_values[static_cast<std::size_t>(step * m_width + element - m_held.begin)] : m_fallback;
  }

 private:
  std::optional<RegionReader> m_reader;
  DType m_dtype = DType::Bool;
  std::int64_t m_width;
  double m_fallback;
  Range m_held;
  std::vector<double> m_values;
};

class EpisodeFinder {
 public:
  explicit EpisodeFinder(const Steps& steps)
      : m_steps(steps),
        m_done(steps.done(), 1),
        m_terminated(steps.flag({"next", "terminated"}), 1),
        m_truncated(steps.flag({"next", "truncated"}), 1),
        m_ids(steps.trajectoryIds(), 1),
        m_mask(steps.mask(), 1, 1),
        m_open(static_cast<std::size_t>(steps.stride()), kNone) {
    if (!m_done.exists() && !m_ids.exists() && !m_mask.exists())
      throw Error(ErrorKind::Argument,
                  "there is no next/done, next/terminated, next/truncated or trajectory id to find episodes by");
    constexpr std::int64_t kMostAgents = 64;
    const std::size_t rank = steps.batchSize().size();
    for (const Key& key : steps.rewardKeys()) m_agents += elementCount(withLeading(steps.leaf(key)->shape(), rank, {}));
    if (m_agents < 2 || m_agents > kMostAgents) m_agents = 0;
    for (const Key& key : steps.rewardKeys()) {
      const Tensor& reward = *steps.leaf(key);
      m_agents > 0 ? m_rewards.emplace_back(reward, elementCount(withLeading(reward.shape(), rank, {})))
                   : m_rewards.emplace_back(reduced(Reduction::Sum, reward, rank), 1);
    }
  }

  std::vector<Episode> findAll(const Job& job) {
    constexpr std::int64_t kStepsAtOnce = 16384;
    const std::int64_t count = m_steps.count();
    for (std::int64_t first = 0; first < count; first += kStepsAtOnce) {
      job.checkpoint();
      const Range some{first, std::min(first + kStepsAtOnce, count)};
      for (StepColumn* column : {&m_done, &m_terminated, &m_truncated, &m_ids, &m_mask}) column->load(some);
      for (StepColumn& reward : m_rewards) reward.load(some);
      for (std::int64_t step = some.begin; step < some.end; ++step) take(step);
      job.advance(some.size(), count);
    }
    return std::move(m_episodes);
  }

 private:
  static constexpr std::size_t kNone = SIZE_MAX;

  void take(std::int64_t step) {
    std::size_t& open = m_open[static_cast<std::size_t>(step % m_steps.stride())];
    if (m_steps.timeAxis() == 1 && step % m_steps.batchSize()[1] == 0) open = kNone;
    const std::optional<double> id = m_ids.exists() ? std::optional(m_ids.at(step)) : std::nullopt;
    const bool isPadding = m_mask.at(step) == 0;
    if (open != kNone && (isPadding || m_episodes[open].id != id))
      m_episodes[std::exchange(open, kNone)].ending = Ending::Cut;
    if (isPadding) return;
    if (open == kNone) {
      open = m_episodes.size();
      m_episodes.push_back({.pieces = {{step}},
                            .agentReturns = std::vector<double>(static_cast<std::size_t>(m_agents)),
                            .id = id,
                            .mayLackStart = m_steps.hasWrapped() && step < m_steps.stride()});
    }
    Episode& episode = m_episodes[open];
    episode.pieces[0].length = ++episode.length;
    std::size_t agent = 0;
    for (const StepColumn& reward : m_rewards) {
      for (std::int64_t element = 0; element < reward.width(); ++element) {
        episode.totalReturn += reward.at(step, element);
        if (m_agents > 0) episode.agentReturns[agent++] += reward.at(step, element);
      }
    }
    if (m_done.at(step) == 0) return;
    episode.ending = m_terminated.at(step) != 0 ? Ending::Terminated
                                                : (m_truncated.at(step) != 0 ? Ending::Truncated : Ending::Done);
    open = kNone;
  }

  const Steps& m_steps;
  StepColumn m_done;
  StepColumn m_terminated;
  StepColumn m_truncated;
  StepColumn m_ids;
  StepColumn m_mask;
  std::vector<StepColumn> m_rewards;
  std::int64_t m_agents = 0;
  std::vector<std::size_t> m_open;  // for each track, its episode that has not ended
  std::vector<Episode> m_episodes;
};

}  // namespace

std::string_view endingWord(Ending ending) {
  constexpr std::array kWords{"terminated", "truncated", "done", "cut", "unfinished"};
  return kWords[static_cast<std::size_t>(ending)];
}

std::vector<Episode> findEpisodes(const Steps& steps, const Job& job) { return EpisodeFinder(steps).findAll(job); }

std::vector<Episode> joinedById(const std::vector<Episode>& fragments) {
  std::vector<Episode> joined;
  std::map<double, std::size_t> waiting;
  for (const Episode& fragment : fragments) {
    const bool hasId = fragment.id && !std::isnan(*fragment.id);
    const auto earlier = hasId ? waiting.find(*fragment.id) : waiting.end();
    const std::size_t place = earlier != waiting.end() ? earlier->second : joined.size();
    if (place == joined.size()) {
      joined.push_back(fragment);
    } else {
      Episode& episode = joined[place];
      episode.pieces.append(fragment.pieces.begin(), fragment.pieces.end());
      episode.length += fragment.length;
      episode.totalReturn += fragment.totalReturn;
      std::ranges::transform(episode.agentReturns, fragment.agentReturns, episode.agentReturns.begin(), std::plus<>());
      episode.ending = fragment.ending;
    }
    if (hasId) fragment.isComplete() ? void(waiting.erase(*fragment.id)) : void(waiting[*fragment.id] = place);
  }
  return joined;
}

std::vector<std::int64_t> positionsOf(const Episode& episode, const Steps& steps) {
  std::vector<std::int64_t> positions;
  for (const Episode::Piece& piece : episode.pieces) {
    for (std::int64_t i = 0; i < piece.length; ++i) positions.push_back(piece.first + i * steps.stride());
  }
  return positions;
}

std::string indexOf(const Episode& episode, const Steps& steps) {
  const std::size_t rank = steps.batchSize().size();
  Index index;
  if (episode.pieces.size() == 1) {
    const Shape first = unravel(episode.pieces[0].first, steps.batchSize());
    for (const std::int64_t at : first) index.emplace_back(at);
    index[steps.timeAxis()] = Slice{first[steps.timeAxis()], first[steps.timeAxis()] + episode.length};
    return formatIndex(index);
  }
  index = Index(rank, IndexList());
  for (const std::int64_t position : positionsOf(episode, steps)) {
    const Shape at = unravel(position, steps.batchSize());
    for (std::size_t i = 0; i < rank; ++i) std::get<IndexList>(index[i]).push_back(at[i]);
  }
  return formatIndex(index);
}

void addStoredRows(const Episode& episode, const Steps& steps, std::vector<Shape>& rows) {
  for (const std::int64_t position : positionsOf(episode, steps)) rows.push_back(steps.storedIndex(position));
}

std::string describeEnding(const Episode& episode) {
  return std::string(endingWord(episode.ending)) + (episode.mayLackStart ? "; its start may be overwritten" : "");
}

}  // namespace tdscope
