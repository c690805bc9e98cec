#include "core/sampling/sampler.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/select_keys.h"
#include "core/dict/walk.h"
#include "core/tensor/sources/mapped_file.h"

namespace tdscope {
namespace {

TensorDict chosenPart(const Dataset& dataset, const std::vector<Key>& keys) {
  for (const Key& key : keys) (void)dataset.root.at(key);
  return keys.empty() ? dataset.dict() : filterKeys(dataset.dict(), keys, {});
}

/// NumPy's and HDF5's files have no batch size. Arrays of one length are then taken for the columns of one table.
Dataset withRows(Dataset dataset, const std::vector<Key>& keys) {
  if (!dataset.dict().batchSize().empty()) return dataset;
  std::optional<Shape> shared;
  for (const Leaf& leaf : leavesOf(chosenPart(dataset, keys))) {
    if (leaf.values.rank() > 0) shared = commonPrefix(shared.value_or(Shape{leaf.values.size(0)}), leaf.values.shape());
  }
  dataset.root = dataset.dict().transformed(shared.value_or(Shape()), [](const Entry& entry) { return entry.node; });
  return dataset;
}

RowPicker pickerFor(const Dataset& dataset, const SamplerRequest& request, const Job& job) {
  constexpr std::int64_t kMostBatchRows = 100'000'000;
  const auto& [batchSize, seed, sliceLength, keys] = request;
  if (batchSize < 1 || batchSize > kMostBatchRows)
    throw Error(ErrorKind::Argument, "a batch has 1 to " + formatCount(kMostBatchRows) + " rows");
  if (sliceLength == 0) return RowPicker(dataset);
  if (sliceLength < 0 || batchSize % sliceLength != 0) {
    throw Error(ErrorKind::Argument,
                fmt::format("a batch of {} steps cannot be cut into slices of {}", batchSize, sliceLength));
  }
  return {dataset, sliceLength, job};
}

}  // namespace

Sampler::Sampler(const Dataset& dataset, const SamplerRequest& request, const Job& job)
    : Sampler(request, withRows(dataset, request.keys), job) {}

Sampler::Sampler(const SamplerRequest& request, const Dataset& dataset, const Job& job)
    : m_seed(request.seed),
      m_picker(pickerFor(dataset, request, job)),
      m_storedSizes(leadingSizes(dataset.dict().batchSize(), m_picker.pickedSizes().size())),
      m_layout{withLeading(dataset.dict().batchSize(), m_storedSizes.size(), {request.batchSize})} {
  addFields(chosenPart(dataset, request.keys), {});
  for (const Key& key : request.keys) {
    if (std::ranges::count(m_layout.leftOut, key) > 0)
      throw Error(ErrorKind::Argument, "is not a tensor with a value for each row", dataset.path, formatKey(key));
  }
  if (m_gatherers.empty()) throw Error(ErrorKind::Argument, "has no tensor with a value for each row", dataset.path);
}

void Sampler::addFields(const TensorDict& dict, const Key& key) {
  if (dict.isStack() && !dict.entries().empty()) {
    for (const Entry& member : dict.entries()) member.node.throwIfDamaged();
    for (const Entry& entry : dict.entries().front().node.as<TensorDict>()->entries()) {
      if (dict.child(entry.name) == nullptr) m_layout.leftOut.push_back(childKey(key, entry.name));
    }
  }
  for (const auto& [name, node] : dict.isStack() ? dict.stackedViews() : dict.entries()) {
    node.throwIfDamaged();
    const auto* leaf = node.as<Tensor>();
    if (const auto* inner = node.as<TensorDict>()) {
      addFields(*inner, childKey(key, name));
    } else if (leaf != nullptr && leaf->startsWith(m_storedSizes)) {
      m_layout.fields.push_back({childKey(key, name), leaf->dtype(),
                                 withLeading(leaf->shape(), m_storedSizes.size(), {m_layout.batchSize[0]})});
      (void)m_layout.fields.back().byteSize();
      const bool mayStayOpen = m_openCount < mappingPoolCapacity();
      m_openCount += m_gatherers.emplace_back(*leaf, m_picker.pickedSizes(), mayStayOpen).staysOpen() ? 1U : 0U;
    } else {
      m_layout.leftOut.push_back(childKey(key, name));
    }
  }
}

bool Sampler::readsInPlace() const { return std::ranges::all_of(m_gatherers, &RowGatherer::readsInPlace); }

void Sampler::draw(std::uint64_t batchNumber, std::span<std::byte* const> fields, const Job& job) const {
  if (fields.size() != m_gatherers.size())
    throw Error(ErrorKind::Argument,
                fmt::format("a batch has {} leaves, and not {}", m_gatherers.size(), fields.size()));
  std::vector<std::int64_t> positions(static_cast<std::size_t>(m_layout.batchSize[0]));
  m_picker.pick(m_seed, batchNumber, positions);
  const PickedRows rows(std::move(positions), m_picker.sliceLength());
  for (std::size_t i = 0; i < fields.size(); ++i) m_gatherers[i].gather(rows, fields[i], job);
}

}  // namespace tdscope
