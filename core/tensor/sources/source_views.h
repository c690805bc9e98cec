#pragma once
#include <string>

#include "core/tensor/tensor.h"

namespace tdscope {

/// Another lease, from an offset on.
class SliceLease : public Lease {
 public:
  SliceLease(std::unique_ptr<Lease> whole, std::int64_t byteOffset)
      : m_whole(std::move(whole)), m_byteOffset(byteOffset) {}

  [[nodiscard]] const std::byte* address() const override {
    return m_whole->address() != nullptr ? m_whole->address() + m_byteOffset : nullptr;
  }
  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    m_whole->read(m_byteOffset + byteOffset, out);
  }
  void readAndRelease(std::int64_t byteOffset, std::span<std::byte> out) override {
    m_whole->readAndRelease(m_byteOffset + byteOffset, out);
  }
  Ranges dataRanges(Range bytes) override {
    Ranges ranges = m_whole->dataRanges(bytes.shifted(m_byteOffset));
    for (Range& range : ranges) range = range.shifted(-m_byteOffset);
    return ranges;
  }
  void verify() override { m_whole->verify(); }
  void doneWith(Range bytes) override { m_whole->doneWith(bytes.shifted(m_byteOffset)); }

 private:
  std::unique_ptr<Lease> m_whole;
  std::int64_t m_byteOffset;
};

/// Part of a source, which stays mapped if the whole is. Throws Error if it reaches outside.
[[nodiscard]] SourcePtr sliceSource(const SourcePtr& source, std::int64_t byteOffset, std::int64_t byteSize);

/// A big-endian source of `dtype` values, turned round as it is read. One-byte types come back as they are.
[[nodiscard]] SourcePtr byteSwapped(const SourcePtr& source, DType dtype);

/// A verified copy of some bytes, for headers and indexes. Blocks. Throws Error if they lie outside.
[[nodiscard]] std::string readBytes(const SourcePtr& source, std::int64_t byteOffset, std::int64_t byteSize);

}  // namespace tdscope
