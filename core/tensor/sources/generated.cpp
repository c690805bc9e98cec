#include "core/tensor/sources/generated.h"

#include <algorithm>
#include <cstring>

namespace tdscope {
namespace {

class GeneratedLease final : public Lease {
 public:
  GeneratedLease(const MakeRows& make, std::int64_t rowBytes) : m_make(make), m_rowBytes(rowBytes) {}

  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    while (!out.empty()) {
      // The rows that were made last are kept, since a long one is read in several pieces.
      if (const std::int64_t row = byteOffset / m_rowBytes; row < m_rows.begin || row >= m_rows.end) {
        const Range rows{row, ceilDiv(byteOffset + std::ssize(out), m_rowBytes)};
        m_rows = {};
        m_bytes.assign(static_cast<std::size_t>(rows.size() * m_rowBytes), std::byte{0});
        m_make(rows, m_bytes);
        m_rows = rows;
      }
      const auto held = std::span(m_bytes).subspan(static_cast<std::size_t>(byteOffset - m_rows.begin * m_rowBytes));
      const std::size_t length = std::min(held.size(), out.size());
      std::memcpy(out.data(), held.data(), length);
      out = out.subspan(length);
      byteOffset += static_cast<std::int64_t>(length);
    }
  }

 private:
  const MakeRows& m_make;
  std::int64_t m_rowBytes;
  Range m_rows;
  std::vector<std::byte> m_bytes;
};

class GeneratedSource final : public Source {
 public:
  GeneratedSource(std::int64_t byteSize, std::int64_t rowCount, MakeRows make, std::string note)
      : Source(byteSize), m_rowCount(rowCount), m_make(std::move(make)), m_note(std::move(note)) {}

  [[nodiscard]] Storage storage() const override { return {.kind = StorageKind::Streamed, .note = m_note}; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override {
    return std::make_unique<GeneratedLease>(m_make, byteSize() / std::max<std::int64_t>(m_rowCount, 1));
  }

 private:
  std::int64_t m_rowCount;
  MakeRows m_make;
  std::string m_note;
};

}  // namespace

Tensor generated(DType dtype, const Shape& shape, MakeRows make, std::string note) {
  return {std::make_shared<GeneratedSource>(checkedByteSize(shape, itemBytes(dtype)), shape.at(0), std::move(make),
                                            std::move(note)),
          dtype, shape};
}

Tensor integersByRun(std::vector<std::int64_t> ends,
                     std::function<std::int64_t(std::size_t run, std::int64_t row)> valueOf) {
  const Shape shape{ends.empty() ? 0 : ends.back()};
  const auto stops = std::make_shared<const std::vector<std::int64_t>>(std::move(ends));
  return generated(DType::Int64, shape, [stops, each = std::move(valueOf)](Range rows, std::span<std::byte> out) {
    auto stop = std::ranges::upper_bound(*stops, rows.begin);
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      while (*stop <= row) ++stop;
      const std::int64_t value = each(static_cast<std::size_t>(stop - stops->begin()), row);
      std::memcpy(out.data() + (row - rows.begin) * std::int64_t{sizeof value}, &value, sizeof value);
    }
  });
}

}  // namespace tdscope
