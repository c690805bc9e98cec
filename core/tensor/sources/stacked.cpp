#include "core/tensor/sources/stacked.h"

#include <cstring>

#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

constexpr const char* kStackedNote = "gathered from the stack's members when read";

/// The members take turns, a run of elements each. A read visits each member once, however short the runs are.
class InterleavedSource final : public Source {
 public:
  InterleavedSource(std::vector<Tensor> members, std::int64_t runCount, std::int64_t byteSize)
      : Source(byteSize), m_members(std::move(members)), m_runCount(runCount) {}

  [[nodiscard]] Storage storage() const override {
    Storage first = m_members.front().storage();
    return first.kind == StorageKind::None ? first : Storage{.kind = StorageKind::Streamed, .note = kStackedNote};
  }
  [[nodiscard]] bool prefersOrder() const override { return m_members.front().source()->prefersOrder(); }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<InterleavedLease>(*this); }

 private:
  class InterleavedLease final : public Lease {
   public:
    explicit InterleavedLease(const InterleavedSource& source) : m_source(source) {}
    void read(std::int64_t byteOffset, std::span<std::byte> out) override {
      m_source.gather({byteOffset, byteOffset + std::ssize(out)}, out.data());
    }

   private:
    const InterleavedSource& m_source;
  };

  void gather(Range wanted, std::byte* out) const {
    const std::int64_t itemSize = itemBytes(m_members.front().dtype());
    const std::int64_t runBytes = m_runCount * itemSize;
    const std::int64_t turnBytes = runBytes * std::ssize(m_members);
    std::int64_t place = 0;  // of the member's run within a turn
    for (const Tensor& member : m_members) {
      // How many of the member's bytes lie before an offset of the whole.
      const auto before = [&](std::int64_t offset) {
        return offset / turnBytes * runBytes + std::clamp<std::int64_t>(offset % turnBytes - place, 0, runBytes);
      };
      const Range own{before(wanted.begin), before(wanted.end)};
      if (!own.empty()) {
        const std::vector<std::byte> bytes = readRegion(member, {own.begin / itemSize, ceilDiv(own.end, itemSize)});
        const std::int64_t first = own.begin / itemSize * itemSize;
        for (std::int64_t at = own.begin; at < own.end;) {
          const std::int64_t length = std::min(own.end - at, runBytes - at % runBytes);
          std::memcpy(out + (at / runBytes * turnBytes + place + at % runBytes - wanted.begin),
                      bytes.data() + (at - first), static_cast<std::size_t>(length));
          at += length;
        }
      }
      place += runBytes;
    }
  }

  std::vector<Tensor> m_members;
  std::int64_t m_runCount;
};

}  // namespace

Tensor stackedLazily(std::vector<Tensor> members, std::size_t dimension) {
  const DType dtype = members.front().dtype();
  Shape shape = members.front().shape();
  const std::int64_t runCount = elementCount(withLeading(shape, dimension, {}));
  const bool oneRunEach = runCount == members.front().elementCount() || members.front().elementCount() == 0;
  shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(dimension), std::ssize(members));
  const std::int64_t byteSize = checkedByteSize(shape, itemBytes(dtype));
  if (oneRunEach) return reshaped(concatenated(std::move(members), dtype, kStackedNote), shape);
  return {std::make_shared<InterleavedSource>(std::move(members), runCount, byteSize), dtype, shape};
}

}  // namespace tdscope
