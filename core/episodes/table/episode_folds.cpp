#include "core/episodes/table/episode_folds.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/parallel.h"
#include "core/expression/computed_source.h"
#include "core/expression/term.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

/// What is known of an episode after some of its steps.
template <typename Number>
struct Folded {
  Number value = 0;
  std::int64_t place = 0;  ///< Of the step that has the least or the greatest.
};

enum class Fold : std::uint8_t { Sum, Least, Greatest };

/// Steps of one episode that are still to be read.
struct StepRun {
  std::size_t place;
  std::int64_t next;
  std::int64_t last;
  std::int64_t number;  ///< Of the next, among those of the episode that are taken.
};

template <typename Number>
void foldRun(Fold fold, StepRun& run, std::int64_t stride, const std::byte* items, Range block,
             Folded<Number>& folded) {
  Number soFar = folded.value;
  for (; run.next <= run.last && run.next < block.end; run.next += stride, ++run.number) {
    Number value{};
    std::memcpy(&value, items + (run.next - block.begin) * std::int64_t{sizeof value}, sizeof value);
    if (fold == Fold::Sum) {
      soFar += value;
      continue;
    }
    // As in NumPy, the first NaN or else the first of the best.
    const bool isNoBetter = fold == Fold::Least ? value >= soFar : value <= soFar;
    if (run.number > 0 && (isNoBetter || std::isnan(static_cast<double>(soFar)))) continue;
    soFar = value;
    folded.place = run.number;
  }
  folded.value = soFar;
}

class EpisodeFolder {
 public:
  EpisodeFolder(const Steps& steps, const EpisodeList& episodes, FoldSetting& setting, const Job& job)
      : m_steps(steps), m_episodes(episodes), m_setting(setting), m_job(job) {}

  Evaluated fold(OverEpisode over, const Evaluated& a) {
    const RowGroups rows = a.groups();
    if (rows.batchSize != m_steps.batchSize()) throw Error(ErrorKind::Argument, "the expression does not vary by step");
    const auto sum = [&](const Tensor& ofSteps) { return valuesOf(foldSteps<double>(Fold::Sum, ofSteps)); };
    switch (over.reduction) {
      case Reduction::Mean:
        return {computed(Binary::Divide, sum(reduced(Reduction::Sum, a.values, rows)), sizesOf(a)), 1};
      case Reduction::Norm: {
        const Tensor norms = reduced(Reduction::Norm, a.values, rows);
        return {computed(Unary::Sqrt, sum(computed(Binary::Multiply, norms, norms))), 1};
      }
      case Reduction::Std: {
        const Term mean{{spread(fold({Reduction::Mean}, a).values), a.batchRank}};
        const Tensor norm = fold({Reduction::Norm}, combine(Binary::Subtract, {a}, mean)).values;
        return {computed(Binary::Divide, norm, computed(Unary::Sqrt, sizesOf(a))), 1};
      }
      default: return foldExactlyIfWhole(over, a);
    }
  }

  Tensor spread(const Tensor& byEpisode) {
    if (!m_pieces) m_pieces = sortedPieces();
    const auto compute = [pieces = m_pieces, items = std::make_shared<const std::vector<std::byte>>(readAll(byEpisode)),
                          size = static_cast<std::size_t>(itemBytes(byEpisode.dtype())), stride = m_steps.stride()](
                             std::span<RegionReader>, Range positions, std::vector<double>&, std::byte* out) {
      std::memset(out, 0, static_cast<std::size_t>(positions.size()) * size);  // padding is of no episode
      for (std::int64_t start = positions.begin; start < std::min(positions.begin + stride, positions.end); ++start) {
        const std::pair at(start % stride, start);
        auto piece = std::ranges::lower_bound(*pieces, at, {}, &Piece::trackAndLast);
        for (; piece != pieces->end() && piece->trackAndLast.first == at.first && piece->first < positions.end;
             ++piece) {
          const std::int64_t end = std::min(piece->trackAndLast.second + 1, positions.end);
          for (std::int64_t step = std::max(piece->first, start); step < end; step += stride)
            std::memcpy(out + static_cast<std::size_t>(step - positions.begin) * size, &(*items)[piece->place * size],
                        size);
        }
      }
    };
    return computedTensor({.compute = compute}, byEpisode.dtype(), m_steps.batchSize());
  }

 private:
  struct Piece {
    std::pair<std::int64_t, std::int64_t> trackAndLast;
    std::int64_t first;
    std::size_t place;
  };

  [[nodiscard]] std::shared_ptr<const std::vector<Piece>> sortedPieces() const {
    std::vector<Piece> pieces;
    for (std::size_t place = 0; place < m_episodes.size(); ++place) {
      for (const Episode episode = m_episodes[place]; const auto& [first, length] : episode.pieces)
        pieces.push_back({{first % m_steps.stride(), first + (length - 1) * m_steps.stride()}, first, place});
    }
    std::ranges::sort(pieces, {}, &Piece::trackAndLast);
    return std::make_shared<const std::vector<Piece>>(std::move(pieces));
  }

  template <typename Item, typename Of>
  static auto each(const std::vector<Item>& items, Of of) {
    std::vector<std::invoke_result_t<Of, const Item&>> results(items.size());
    std::ranges::transform(items, results.begin(), of);
    return results;
  }

  template <typename Number>
  static Tensor tensorOf(const std::vector<Number>& numbers, DType dtype) {
    return Tensor::copyOf(std::as_bytes(std::span(numbers)), dtype, {std::ssize(numbers)});
  }

  static Tensor valuesOf(const std::vector<Folded<double>>& all) {
    return tensorOf(each(all, [](const Folded<double>& one) { return one.value; }), DType::Float64);
  }

  /// How many values each episode has.
  [[nodiscard]] Tensor sizesOf(const Evaluated& a) const {
    const RowGroups rows = a.groups();
    std::vector<double> sizes(m_episodes.size());
    for (std::size_t place = 0; place < sizes.size(); ++place) {
      const Episode episode = m_episodes[place];
      std::int64_t size = rows.starts ? 0 : episode.length * rows.width;
      if (rows.starts) {
        for (const std::int64_t step : positionsOf(episode, m_steps)) size += rows.positionsOf(step).size();
      }
      sizes[place] = static_cast<double>(size);
    }
    return tensorOf(sizes, DType::Float64);
  }

  Evaluated foldExactlyIfWhole(OverEpisode over, const Evaluated& a) {
    const bool isPlace = over.reduction == Reduction::ArgMin || over.reduction == Reduction::ArgMax;
    const bool isLeast =
        over.reduction == Reduction::Min || over.reduction == Reduction::ArgMin || over.reduction == Reduction::All;
    const Fold fold = over.reduction == Reduction::Sum ? Fold::Sum : (isLeast ? Fold::Least : Fold::Greatest);
    const Reduction ofStep = isPlace ? (isLeast ? Reduction::Min : Reduction::Max) : over.reduction;
    const auto placesOf = [](const auto& all) {
      return Evaluated{tensorOf(each(all, [](const auto& one) { return one.place; }), DType::Int64), 1};
    };
    const auto wholes = [this](const std::vector<WideInteger>& values, WholeKind kind) {
      ExactIntegers exact = exactCopyOf(values, kind);
      if (m_setting.integerBits.size() == m_integerFolds) m_setting.integerBits.push_back(0);
      int& shared = m_setting.integerBits[m_integerFolds++];
      exact.bits = shared = std::max(shared, exact.bits);
      return Evaluated{.values = narrowed(exact, DType::Float64), .batchRank = 1, .exact = exact};
    };

    const auto whole = Term{a}.exactValues();
    const auto exact = whole ? exactResult(ofStep, *whole, a.groups()) : std::nullopt;
    const int bits =
        exact ? exact->bits + (fold == Fold::Sum
                                   ? static_cast<int>(std::bit_width(static_cast<std::uint64_t>(m_steps.count())))
                                   : 0)
              : 0;
    if (bits > std::numeric_limits<double>::digits && bits < 8 * static_cast<int>(sizeof(WideInteger))) {
      const auto all = foldSteps<WideInteger>(fold, wideItems(*exact), over.steps);
      return isPlace ? placesOf(all) : wholes(each(all, [](const auto& one) { return one.value; }), exact->kind);
    }
    const Tensor ofSteps = reduced(ofStep, a.values, a.groups());
    const auto all = foldSteps<double>(fold, castLazily(ofSteps, DType::Float64), over.steps);
    if (isPlace) return placesOf(all);
    if (ofSteps.dtype() == DType::Bool || (a.values.dtype() == DType::Bool && fold != Fold::Sum && exact))
      return {asTruths(valuesOf(all)), 1};
    if (!exact || bits > std::numeric_limits<double>::digits) return {valuesOf(all), 1};
    return wholes(each(all, [](const auto& one) { return static_cast<WideInteger>(one.value); }), exact->kind);
  }

  /// One pass over the steps of some episodes, which may run side by side.
  template <typename Number>
  void foldSome(Fold fold, OverEpisode::Steps taken, RegionReader reader, Range places,
                std::vector<Folded<Number>>& all, const Job& job) const {
    constexpr std::int64_t kStepsAtOnce = 8192;
    std::vector<StepRun> runs;
    const std::int64_t stride = m_steps.stride();
    const auto begin = [&](std::size_t place, const Episode& episode) {
      const std::int64_t only = taken == OverEpisode::Steps::First ? episode.first() : episode.last(stride);
      if (taken != OverEpisode::Steps::All) return runs.push_back({place, only, only, 0});
      std::int64_t number = 0;
      for (const auto& [first, length] : episode.pieces)
        runs.push_back({place, first, first + (length - 1) * stride, std::exchange(number, number + length)});
    };

    auto place = static_cast<std::size_t>(places.begin);
    const auto end = static_cast<std::size_t>(places.end);
    while (place < end || !runs.empty()) {
      job.checkpoint();
      std::int64_t from = place < end ? m_episodes[place].first() : m_steps.count();
      for (const StepRun& run : runs) from = std::min(from, run.next);
      for (; place < end && m_episodes[place].first() < from + kStepsAtOnce; ++place) begin(place, m_episodes[place]);
      Range block{m_steps.count(), 0};
      for (const StepRun& run : runs) block = {std::min(block.begin, run.next), std::max(block.end, run.last + 1)};
      block = block.clippedTo({from, from + kStepsAtOnce});
      if (block.empty()) continue;
      const std::byte* items = reader.view(block);
      for (StepRun& run : runs) foldRun(fold, run, stride, items, block, all[run.place]);
      reader.verify();
      reader.doneWith(block);
      std::erase_if(runs, [](const StepRun& run) { return run.next > run.last; });
    }
  }

  /// `ofSteps` has one Number for each step.
  template <typename Number>
  std::vector<Folded<Number>> foldSteps(Fold fold, const Tensor& ofSteps,
                                        OverEpisode::Steps taken = OverEpisode::Steps::All) {
    std::vector<Folded<Number>> all(m_episodes.size());
    m_setting.bytesEach += static_cast<double>(itemBytes(ofSteps.dtype()) * ofSteps.source()->bytesReadEach());
    const RegionReader reader(ofSteps);
    // Environments share their rows, so a task with few episodes of each would read mostly those of other tasks.
    constexpr std::int64_t kTasks = 32;
    const std::int64_t inTask = std::max(ceilDiv(totalSize(m_setting.wanted), kTasks), 4 * m_steps.stride());
    Ranges tasks;
    for (Range left : m_setting.wanted) {
      for (; !left.empty(); left.begin += inTask)
        tasks.push_back({left.begin, std::min(left.begin + inTask, left.end)});
    }
    // How many passes an expression takes is not known, so each has half of the progress that is left.
    const Job job = m_job.part(m_share /= 2, 1);
    parallelFor(tasks.size(), [&](std::size_t i) {
      foldSome(fold, taken, reader.fork(), tasks[i], all, job);
      job.advance(1, std::ssize(tasks));
    });
    return all;
  }

  const Steps& m_steps;
  const EpisodeList& m_episodes;
  FoldSetting& m_setting;
  std::size_t m_integerFolds = 0;
  const Job& m_job;
  double m_share = 1;
  std::shared_ptr<const std::vector<Piece>> m_pieces;
};

}  // namespace

EpisodeFolds foldsOver(const Steps& steps, const EpisodeList& episodes, FoldSetting& setting, const Job& job) {
  const auto folder = std::make_shared<EpisodeFolder>(steps, episodes, setting, job);
  return {[folder](OverEpisode over, const Evaluated& a) { return folder->fold(over, a); },
          [folder](const Tensor& byEpisode) { return folder->spread(byEpisode); }};
}

}  // namespace tdscope
