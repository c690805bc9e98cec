#include "core/episodes/layouts/kept_steps.h"

#include <algorithm>

#include "core/expression/computed.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/generated.h"

namespace tdscope {

KeptSteps::KeptSteps(const Dataset& dataset, const Steps& allSteps, std::vector<Episode> chosen)
    : timeline(dataset), all(allSteps), episodes(std::move(chosen)), rows(all.batchSize(), all.stride()) {
  if (episodes.empty()) throw Error(ErrorKind::Argument, "there are no episodes to save");
  for (const Episode& episode : episodes) {
    addSteps(rows, episode, all.stride(), 0, episode.length);
    ends.push_back(rows.count());
  }
  steps = rows.of(*all.root().as<TensorDict>());
  if (timeline.showsPriorities) steps.erase({kPriorityKey[0]});
  if (!layout().madeId.empty()) steps.erase(layout().madeId);
}

std::vector<bool> KeptSteps::isSetAtEnds(const Tensor& flag) const {
  RowPick last({ends.back()});
  for (const std::int64_t end : ends) last.add(end - 1, 1);
  const std::vector<double> values = readReals(reduced(Reduction::Any, last.of(flag), 1));
  return {values.begin(), values.end()};
}

void addSteps(RowPick& rows, const Episode& episode, std::int64_t stride, std::int64_t first, std::int64_t count) {
  Range wanted{first, first + count};
  for (const Episode::Piece& piece : episode.pieces) {
    const Range part = wanted.clippedTo({0, piece.length});
    rows.add(piece.first + part.begin * stride, part.size());
    wanted = wanted.shifted(-piece.length);
  }
}

Tensor flagsAtEnds(const std::vector<std::int64_t>& ends, std::vector<bool> isSet) {
  const auto flagOf = [ends, flags = std::move(isSet)](std::size_t run, std::int64_t row) -> std::int64_t {
    return row + 1 == ends[run] && flags[run] ? 1 : 0;
  };
  return castLazily(integersByRun(ends, flagOf), DType::Bool);
}

}  // namespace tdscope
