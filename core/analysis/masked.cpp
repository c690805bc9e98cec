#include "core/analysis/masked.h"

#include <algorithm>
#include <cstring>

#include "core/tensor/reading/blocks.h"

namespace tdscope {
namespace {

template <std::size_t Size>
std::int64_t keepItems(const std::byte* values, const std::byte* truths, std::int64_t count, std::byte* out) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
    std::memmove(out + kept * Size, values + i * Size, Size);  // always, since a branch would be mispredicted
    kept += truths[i] != std::byte{0} ? 1U : 0U;
  }
  return static_cast<std::int64_t>(kept);
}

/// A block of the mask that has something true.
struct MaskedStretch {
  Range positions;
  std::int64_t keptEnd = 0;  // how many are true up to its end
};

class MaskedSource final : public Source {
 public:
  MaskedSource(Tensor values, Tensor mask, std::vector<MaskedStretch> stretches)
      : Source((stretches.empty() ? 0 : stretches.back().keptEnd) * itemBytes(values.dtype())),
        m_values(std::move(values)),
        m_mask(std::move(mask)),
        m_stretches(std::move(stretches)) {}

  [[nodiscard]] Storage storage() const override { return {.kind = StorageKind::Streamed, .note = kComputedNote}; }
  [[nodiscard]] bool prefersOrder() const override { return m_values.source()->prefersOrder(); }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<MaskedLease>(*this); }

 private:
  class MaskedLease final : public Lease {
   public:
    explicit MaskedLease(const MaskedSource& source)
        : m_source(source), m_values(source.m_values), m_mask(source.m_mask) {}

    void read(std::int64_t byteOffset, std::span<std::byte> out) override {
      while (!out.empty()) {
        if (byteOffset < m_heldBytes.begin || byteOffset >= m_heldBytes.end) hold(byteOffset);
        const std::size_t length = std::min(out.size(), static_cast<std::size_t>(m_heldBytes.end - byteOffset));
        std::memcpy(out.data(), m_held.data() + (byteOffset - m_heldBytes.begin), length);
        out = out.subspan(length);
        byteOffset += static_cast<std::int64_t>(length);
      }
    }
    void verify() override {
      m_values.verify();
      m_mask.verify();
    }

   private:
    void hold(std::int64_t byteOffset) {
      const DType dtype = m_source.m_values.dtype();
      const std::int64_t itemSize = itemBytes(dtype);
      const std::vector<MaskedStretch>& all = m_source.m_stretches;
      const auto stretch = std::ranges::upper_bound(all, byteOffset / itemSize, {}, &MaskedStretch::keptEnd);
      const Range positions = stretch->positions;
      m_held.resize(static_cast<std::size_t>(positions.size() * itemSize));
      keepWhereTrue(dtype, m_values.view(positions), m_mask.view(positions), positions.size(), m_held.data());
      m_values.doneWith(positions);
      m_mask.doneWith(positions);
      m_heldBytes = {stretch == all.begin() ? 0 : (stretch - 1)->keptEnd * itemSize, stretch->keptEnd * itemSize};
    }

    const MaskedSource& m_source;
    RegionReader m_values;
    RegionReader m_mask;
    std::vector<std::byte> m_held;
    Range m_heldBytes;
  };

  Tensor m_values;
  Tensor m_mask;
  std::vector<MaskedStretch> m_stretches;
};

}  // namespace

std::int64_t keepWhereTrue(DType dtype, const std::byte* values, const std::byte* truths, std::int64_t count,
                           std::byte* out) {
  switch (itemBytes(dtype)) {
    case 1: return keepItems<1>(values, truths, count, out);
    case 2: return keepItems<2>(values, truths, count, out);
    case 4: return keepItems<4>(values, truths, count, out);
    case 8: return keepItems<8>(values, truths, count, out);
    default: return keepItems<16>(values, truths, count, out);
  }
}

Tensor maskedValues(const Tensor& values, const Tensor& mask, const Job& job) {
  const BlockReader reader(mask);
  std::vector<std::vector<MaskedStretch>> parts(reader.partCount());
  reader.forEach(job, [&](std::size_t part, const Block& block) {
    if (block.isHole()) return;
    const std::int64_t kept = block.count() - std::count(block.data[0], block.data[0] + block.count(), std::byte{0});
    if (kept > 0) parts[part].push_back({block.positions, kept});
  });
  std::vector<MaskedStretch> stretches;
  std::int64_t kept = 0;
  for (const std::vector<MaskedStretch>& part : parts) {
    for (const MaskedStretch& stretch : part) stretches.push_back({stretch.positions, kept += stretch.keptEnd});
  }
  return {std::make_shared<MaskedSource>(values, mask, std::move(stretches)), values.dtype(), Shape{kept}};
}

}  // namespace tdscope
