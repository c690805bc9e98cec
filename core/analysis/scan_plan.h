#pragma once
#include "core/tensor/reading/blocks.h"

// An analysis is a partial state: a struct of plain data, with no pointers, and these three functions.
//
//   add(block)    takes the blocks of one part, in order
//   merge(later)  takes the state of the part that follows
//   finish()      gives the result

namespace tdscope {

/// An analysis of given tensors that has yet to run.
template <typename Partial>
struct ScanPlan {
  BlockReader reader;
  Partial empty;  ///< What each part starts from.

  /// All of the work, and its result. The job says whether shards share it. Blocks, and throws Error and Cancelled.
  [[nodiscard]] auto run(const Job& job = {}) const {
    return foldShared(reader, job, empty, [](Partial& part, const Block& block) { part.add(block); }).finish();
  }
};

}  // namespace tdscope
