#pragma once
#include <span>
#include <vector>

#include "core/sampling/row_gatherer.h"
#include "core/sampling/row_picker.h"
#include "core/vocabulary/requests/sampling.h"

namespace tdscope {

/// Random batches of a dataset. It never changes, and so is safe on any number of threads.
class Sampler {
 public:
  /// Blocks, and throws Error and Cancelled.
  Sampler(const Dataset& dataset, const SamplerRequest& request, const Job& job = {});

  [[nodiscard]] const BatchLayout& layout() const { return m_layout; }
  /// True if every leaf is read straight from memory or a mapping, so that a draw is as quick as the pages are.
  [[nodiscard]] bool readsInPlace() const;

  /// `fields` has room for each of the layout's, in C order. Throws Error and Cancelled.
  void draw(std::uint64_t batchNumber, std::span<std::byte* const> fields, const Job& job = {}) const;

 private:
  /// For a dataset that has a batch size.
  Sampler(const SamplerRequest& request, const Dataset& dataset, const Job& job);
  void addFields(const TensorDict& dict, const Key& key);

  std::uint64_t m_seed;
  RowPicker m_picker;
  Shape m_storedSizes;
  BatchLayout m_layout;
  std::vector<RowGatherer> m_gatherers;
  std::size_t m_openCount = 0;
};

}  // namespace tdscope
