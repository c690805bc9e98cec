#pragma once
#include <span>

#include "core/service/snapshot.h"
#include "core/vocabulary/handover.h"
#include "core/vocabulary/requests/sampling.h"

namespace tdscope {

// Values that are wanted in this process's memory, wherever the dataset is. From a service in this process they are
// taken directly, and from any other they are fetched. All block, and throw Error and Cancelled.

/// A leaf, or a jagged leaf's components in a row. One that is fetched is always a copy.
[[nodiscard]] Handover takeValues(const Snapshot& dataset, const Selection& selection, Copying copying, const Job& job);

/// Random batches. Safe on any number of threads.
class Batches {
 public:
  Batches(const Snapshot& dataset, const SamplerRequest& request, const Job& job);

  [[nodiscard]] const BatchLayout& layout() const { return m_made.layout; }
  /// True if a draw waits for nothing but the pages of mappings.
  [[nodiscard]] bool areReadInPlace() const;
  /// `fields` has room for each of the layout's, in C order.
  void draw(std::uint64_t number, std::span<std::byte* const> fields, const Job& job) const;

 private:
  ServicePtr m_service;
  MadeSampler m_made;
};

}  // namespace tdscope
