#pragma once
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/service/snapshot.h"
#include "core/vocabulary/handover.h"
#include "core/vocabulary/requests/sampling.h"

namespace tdscope {

// Values that are wanted in this process's memory, wherever the dataset is. From a service in this process they are
// taken directly, and from any other they are fetched. All block, and throw Error and Cancelled.

struct Taking {
  Copying copying = Copying::IfNeeded;
  bool staysOnGpu = false;  ///< A leaf that a GPU of this process can read is then handed over there.
};

/// A leaf, or a jagged leaf's components in a row. One that is fetched is always a copy.
[[nodiscard]] Handover takeValues(const Snapshot& dataset, const Selection& selection, Taking taking, const Job& job);
/// The same if that takes only microseconds, as it does with no copy or a small one; else nothing.
[[nodiscard]] std::optional<Handover> takeValuesAtOnce(const Snapshot& dataset, const Selection& selection,
                                                       Taking taking);
/// The same for each leaf of a dataset in this process, in the order of its catalog without stacked views.
[[nodiscard]] std::vector<std::optional<Handover>> takeLeavesAtOnce(const Snapshot& dataset, Taking taking);
/// The GPU on which the leaf would stay, if any.
[[nodiscard]] std::optional<int> gpuOfLeaf(const Snapshot& dataset, const Selection& selection);

/// To be called before a question. What was handed over on a GPU is the dataset's own memory, so that a write into it
/// outdates what scans have found.
void forgetScansOfChangeableMemory();

class UploadRing;

/// Random batches. Safe on any number of threads.
class Batches {
 public:
  /// `gpu` is for drawToGpu().
  Batches(const Snapshot& dataset, const SamplerRequest& request, const Job& job,
          std::optional<int> gpu = std::nullopt);

  [[nodiscard]] const BatchLayout& layout() const { return m_made.layout; }
  /// True if a draw waits for nothing but the pages of mappings.
  [[nodiscard]] bool areReadInPlace() const;
  /// `fields` has room for each of the layout's, in C order.
  void draw(std::uint64_t number, std::span<std::byte* const> fields, const Job& job) const;

  /// Where each field lies in one block that holds a whole batch, and then the size of that.
  [[nodiscard]] const std::vector<std::int64_t>& blockOffsets() const { return m_blockOffsets; }
  /// Queues on a CUDA stream one copy of such a block, to that address on the GPU.
  void drawToGpu(std::uint64_t number, std::uint64_t block, void* stream, const Job& job) const;

 private:
  ServicePtr m_service;
  MadeSampler m_made;
  std::vector<std::int64_t> m_blockOffsets{0};
  std::shared_ptr<UploadRing> m_ring;
};

}  // namespace tdscope
