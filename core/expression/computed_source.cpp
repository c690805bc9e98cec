#include "core/expression/computed_source.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <unordered_map>

#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

/// The results of groups so large that many parts of a scan need the same one, as with a wide row's mean.
struct WideGroups {
  static constexpr std::int64_t kLeastOperands = 1 << 18;

  std::mutex mutex;
  std::unordered_map<std::int64_t, std::vector<std::byte>> results;
};

class ComputedLease final : public Lease {
 public:
  ComputedLease(const Computation& computation, std::int64_t itemSize, WideGroups& wideGroups)
      : m_computation(computation),
        m_wideGroups(wideGroups),
        m_itemSize(itemSize),
        m_groupBytes(std::max<std::int64_t>(computation.resultGroup, 1) * itemSize) {
    for (const Tensor& operand : computation.operands) m_readers.emplace_back(operand);
  }

  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    const Range wanted{byteOffset, byteOffset + std::ssize(out)};
    const Range groups = groupsOver(wanted);
    const std::int64_t atOnce =
        ceilDiv(kComputedAtOnce, std::max({m_computation.operandGroup, m_computation.resultGroup, std::int64_t{1}}));
    for (std::int64_t first = groups.begin; first < groups.end; first += atOnce) {
      const Range some{first, std::min(first + atOnce, groups.end)};
      const Range made{some.begin * m_groupBytes, some.end * m_groupBytes};
      const Range kept = made.clippedTo(wanted);
      std::byte* target = out.data() + (kept.begin - byteOffset);
      const bool inPlace =
          kept == made && reinterpret_cast<std::uintptr_t>(target) % static_cast<std::uintptr_t>(m_itemSize) == 0;
      if (inPlace) {
        compute(some, target);
        continue;
      }
      // A large group is read in many pieces, and made once.
      if (std::exchange(m_partialGroups, {}) != some) {
        m_partial.resize(static_cast<std::size_t>(made.size()));
        compute(some, m_partial.data());
      }
      m_partialGroups = some;
      std::memcpy(target, m_partial.data() + (kept.begin - made.begin), static_cast<std::size_t>(kept.size()));
    }
  }

  Ranges dataRanges(Range bytes) override {
    const auto holesAreZero = [](const Tensor& operand) { return holeValue(operand.dtype()) == 0; };
    if (!m_computation.keepsZero || m_computation.reach || m_computation.operandGroup == 0 ||
        !std::ranges::all_of(m_computation.operands, holesAreZero))
      return {bytes};
    Ranges stored;
    for (const RegionReader& reader : m_readers)
      std::ranges::copy(reader.storedPositions(), std::back_inserter(stored));
    std::ranges::sort(stored, {}, &Range::begin);
    Ranges ranges;
    const std::int64_t group = m_computation.operandGroup;
    for (const Range& each : stored)
      appendRange(ranges,
                  Range{each.begin / group * m_groupBytes, ceilDiv(each.end, group) * m_groupBytes}.clippedTo(bytes));
    return ranges;
  }

  void verify() override {
    for (RegionReader& reader : m_readers) reader.verify();
  }
  void doneWith(Range bytes) override {
    const Range groups = groupsOver(bytes);
    const Range even{groups.begin * m_computation.operandGroup, groups.end * m_computation.operandGroup};
    for (std::size_t i = 0; !groups.empty() && i < m_readers.size(); ++i)
      m_readers[i].doneWith(m_computation.reach ? m_computation.reach(i, groups) : even);
  }

 private:
  void compute(Range groups, std::byte* out) {
    if (m_computation.operandGroup < WideGroups::kLeastOperands || m_computation.resultGroup != 1)
      return m_computation.compute(m_readers, groups, m_room, out);
    std::unique_lock lock(m_wideGroups.mutex);
    if (!m_wideGroups.results.contains(groups.begin)) {
      lock.unlock();
      m_computation.compute(m_readers, groups, m_room, out);
      verify();
      lock.lock();
      m_wideGroups.results.try_emplace(groups.begin, out, out + m_groupBytes);
    }
    std::ranges::copy(m_wideGroups.results.at(groups.begin), out);
  }

  [[nodiscard]] Range groupsOver(Range bytes) const {
    return {bytes.begin / m_groupBytes, ceilDiv(bytes.end, m_groupBytes)};
  }

  const Computation& m_computation;
  WideGroups& m_wideGroups;
  std::int64_t m_itemSize;
  std::int64_t m_groupBytes;
  std::vector<RegionReader> m_readers;
  std::vector<double> m_room;
  std::vector<std::byte> m_partial;
  Range m_partialGroups;
};

class ComputedSource final : public Source {
 public:
  ComputedSource(Computation computation, DType dtype, const Shape& shape)
      : Source(checkedByteSize(shape, itemBytes(dtype))),
        m_computation(std::move(computation)),
        m_dtype(dtype),
        m_itemSize(itemBytes(dtype)) {
    for (const Tensor& operand : m_computation.operands) {
      m_prefersOrder = m_prefersOrder || operand.source()->prefersOrder();
      const std::int64_t cost = operand.bounds().size() / std::max<std::int64_t>(byteSize(), 1);
      m_bytesReadEach =
          std::max(m_bytesReadEach, std::min(cost, kGiB) * std::min(operand.source()->bytesReadEach(), kGiB));
    }
  }

  [[nodiscard]] Storage storage() const override { return {.kind = StorageKind::Streamed, .note = kComputedNote}; }
  [[nodiscard]] bool prefersOrder() const override { return m_prefersOrder; }
  [[nodiscard]] std::int64_t nextChunkBoundary(std::int64_t byteOffset) const override {
    if (m_computation.reach) return byteOffset;
    const std::int64_t groupBytes = std::max<std::int64_t>(m_computation.resultGroup, 1) * m_itemSize;
    const std::int64_t operandGroup = m_computation.operandGroup;
    const std::int64_t first = byteOffset / groupBytes * operandGroup;
    std::int64_t boundary = first;
    for (const Tensor& operand : m_computation.operands)
      boundary = std::max(boundary, tdscope::nextChunkBoundary(operand, first));
    return boundary == first ? byteOffset : ceilDiv(boundary, operandGroup) * groupBytes;
  }
  [[nodiscard]] std::int64_t bytesReadEach() const override { return m_bytesReadEach; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override {
    return std::make_unique<ComputedLease>(m_computation, m_itemSize, m_wideGroups);
  }

  [[nodiscard]] const Computation& computation() const { return m_computation; }
  [[nodiscard]] DType dtype() const { return m_dtype; }

 private:
  Computation m_computation;
  DType m_dtype;
  std::int64_t m_itemSize;
  std::int64_t m_bytesReadEach = 1;
  bool m_prefersOrder = false;
  mutable WideGroups m_wideGroups;
};

/// Null unless the tensor is all of a result whose every element comes from its operands' elements at the same index.
const Computation* elementwiseComputation(const Tensor& tensor) {
  const auto* source = dynamic_cast<const ComputedSource*>(tensor.source().get());
  if (source == nullptr || !tensor.isContiguous() || tensor.byteSize() != source->byteSize()) return nullptr;
  const Computation& computation = source->computation();
  const bool isElementwise = computation.operandGroup == 1 && computation.resultGroup == 1 && !computation.reach &&
                             !computation.operands.empty() && computation.operands.front().shape() == tensor.shape();
  return isElementwise ? &computation : nullptr;
}

}  // namespace

Tensor computedTensor(Computation computation, DType dtype, const Shape& shape) {
  return {std::make_shared<ComputedSource>(std::move(computation), dtype, shape), dtype, shape};
}

Tensor computedOfRows(const Tensor& a, const RowGroups& rows, Computation::Compute compute, DType dtype,
                      bool keepsZero) {
  Computation computation{{a}, rows.width, 1, keepsZero, std::move(compute)};
  if (rows.starts) computation.reach = [rows](std::size_t, Range some) { return rows.positionsOf(some); };
  return computedTensor(std::move(computation), dtype, rows.batchSize);
}

const Computation* computationOf(const Tensor& tensor) {
  const auto* source = dynamic_cast<const ComputedSource*>(tensor.source().get());
  return source != nullptr && source->dtype() == tensor.dtype() ? &source->computation() : nullptr;
}

Tensor withBounds(const Tensor& result, Computation::Bounding bounds) {
  Computation computation = *computationOf(result);
  computation.bounds = std::move(bounds);
  return computedTensor(std::move(computation), result.dtype(), result.shape());
}

std::vector<Tensor> elementwiseInputs(const Tensor& tensor) {
  const Computation* computation = elementwiseComputation(tensor);
  if (computation == nullptr) return {tensor};
  std::vector<Tensor> inputs;
  for (const Tensor& operand : computation->operands)
    std::ranges::copy(elementwiseInputs(operand), std::back_inserter(inputs));
  return inputs;
}

Tensor withInputViews(const Tensor& tensor, FunctionRef<Tensor(const Tensor&)> view) {
  const Computation* computation = elementwiseComputation(tensor);
  if (computation == nullptr) return view(tensor);
  Computation viewed = *computation;
  for (Tensor& operand : viewed.operands) operand = withInputViews(operand, view);
  const Shape shape = viewed.operands.front().shape();
  return computedTensor(std::move(viewed), tensor.dtype(), shape);
}

}  // namespace tdscope
