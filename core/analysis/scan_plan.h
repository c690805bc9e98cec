#pragma once
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "core/base/error.h"
#include "core/tensor/blocks.h"

// An analysis is a partial state: a struct of plain data, with no pointers, and these three functions.
//
//   add(block)    takes the blocks of one part, in order
//   merge(later)  takes the state of the part that follows
//   finish()      gives the result

namespace tdscope {

/// The state of each part that was run, by its number. Those of several shards are joined with std::map::merge().
template <typename Partial>
using PartStates = std::map<std::size_t, Partial>;

/// Merges the parts one by one from the first. Rounding depends on the order, so a shard must not merge its own parts
/// beforehand: only then are the bits the same however the parts were shared out. Throws Error if a part is missing.
template <typename Partial>
[[nodiscard]] Partial mergeParts(PartStates<Partial> states, std::size_t partCount) {
  if (states.empty() || states.size() != partCount || states.rbegin()->first != partCount - 1) {
    throw Error(ErrorKind::Argument, "a scan needs each of its " + std::to_string(partCount) + " parts to finish");
  }
  Partial total = std::move(states.begin()->second);
  states.erase(states.begin());
  for (const auto& [part, later] : states) total.merge(later);
  return total;
}

/// An analysis of given tensors that has yet to run. Its functions block, and throw Error and Cancelled.
template <typename Partial>
struct ScanPlan {
  BlockReader reader;
  Partial empty;  ///< What each part starts from.

  [[nodiscard]] std::size_t partCount() const { return reader.partCount(); }

  /// One shard of the work, on all cores. `parts` is in rising order.
  [[nodiscard]] PartStates<Partial> runParts(std::span<const std::size_t> parts, const Job& job = {}) const {
    PartStates<Partial> states;
    for (const std::size_t part : parts) states.emplace(part, empty);
    reader.forEachInParts(parts, job, [&](std::size_t part, const Block& block) { states.at(part).add(block); });
    return states;
  }

  /// All of the work, and its result. The job says whether shards share it.
  [[nodiscard]] auto run(const Job& job = {}) const {
    return foldShared(reader, job, empty, [](Partial& part, const Block& block) { part.add(block); }).finish();
  }
};

}  // namespace tdscope
