#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/tensor/reading/blocks.h"

namespace tdscope {

// What a scan has found so far is a *state*: a struct of plain data, with no pointers, and these functions.
//
//   add(block)    takes the blocks of one part, in order; only for planFold()
//   merge(later)  takes the state of the parts that follow
//   finish()      gives the result
//
// The parts depend on the data alone, and are merged in order. So the result has the same bits wherever they ran.

/// Merges `later` into `total`, which is empty before the first state.
template <typename State>
void mergeStates(std::optional<State>& total, std::vector<State> later) {
  for (State& each : later) {
    State state = std::move(each);  // which frees it once it is merged
    if (total) {
      total->merge(std::move(state));
    } else {
      total = std::move(state);
    }
  }
}

/// A scan of given tensors that has yet to run. Running it blocks, and throws Error and Cancelled.
template <typename State>
struct ScanPlan {
  ScanCut cut;
  /// The states of some parts, in order: at least one, and one for each part if merging rounds. The cut may be another
  /// process's, which saw other holes. The job advances by their share of the whole.
  std::function<std::vector<State>(const ScanCut& cut, Range parts, const Job& job)> runParts;

  /// All of it, on this machine's cores.
  [[nodiscard]] auto run(const Job& job = {}) const {
    std::optional<State> total;
    mergeStates(total, runParts(cut, cut.allParts(), job));
    return std::move(total).value().finish();
  }
};

/// Each part is a copy of `empty`, after `add(state, block)` with each of its blocks.
template <typename State, typename Add>
[[nodiscard]] ScanPlan<State> planFold(BlockReader blocks, State empty, Add add) {
  const auto reader = std::make_shared<const BlockReader>(std::move(blocks));
  return {reader->cut(), [reader, empty = std::move(empty), add](const ScanCut& cut, Range parts, const Job& job) {
            return foldParts(*reader, cut, parts, job, empty, add);
          }};
}

template <typename State>
[[nodiscard]] ScanPlan<State> planFold(BlockReader blocks, State empty) {
  return planFold(std::move(blocks), std::move(empty), [](State& part, const Block& block) { part.add(block); });
}

/// The arguments of planFold(), for a scan that another extends.
template <typename State>
struct Fold {
  BlockReader blocks;
  State empty;

  [[nodiscard]] ScanPlan<State> plan() && { return planFold(std::move(blocks), std::move(empty)); }
};

/// For a scan whose merging is exact. `scanParts(cut, parts, job)` gives one state for all of them.
template <typename State, typename ScanParts>
[[nodiscard]] ScanPlan<State> planInRuns(ScanCut whole, ScanParts scanParts) {
  return {std::move(whole), [scanParts](const ScanCut& cut, Range parts, const Job& job) {
            std::vector<State> states;
            states.push_back(scanParts(cut, parts, job));
            return states;
          }};
}

/// The state of a scan that lists what it finds.
template <typename Item>
struct PartialList {
  std::vector<Item> items;

  void merge(const PartialList& later) { items.insert(items.end(), later.items.begin(), later.items.end()); }
  [[nodiscard]] std::vector<Item> finish() && { return std::move(items); }
};

}  // namespace tdscope
