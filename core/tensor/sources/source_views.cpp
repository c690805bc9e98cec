#include "core/tensor/sources/source_views.h"

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/chunks/chunked_source.h"

namespace tdscope {
namespace {

class SliceSource final : public Source {
 public:
  SliceSource(SourcePtr whole, std::int64_t byteOffset, std::int64_t byteSize)
      : Source(byteSize), m_whole(std::move(whole)), m_byteOffset(byteOffset) {}

  [[nodiscard]] Storage storage() const override {
    Storage storage = m_whole->storage();
    storage.fileByteOffset += m_byteOffset;
    return storage;
  }
  [[nodiscard]] std::optional<FileRegion> fileRegion() const override {
    std::optional<FileRegion> region = m_whole->fileRegion();
    if (region) region->byteOffset += m_byteOffset;
    return region;
  }
  [[nodiscard]] bool prefersOrder() const override { return m_whole->prefersOrder(); }
  [[nodiscard]] std::int64_t nextChunkBoundary(std::int64_t byteOffset) const override {
    return std::min(m_whole->nextChunkBoundary(m_byteOffset + byteOffset) - m_byteOffset, byteSize());
  }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override {
    return std::make_unique<SliceLease>(m_whole->lease(), m_byteOffset);
  }

 private:
  SourcePtr m_whole;
  std::int64_t m_byteOffset;
};

template <typename Word>
void swapEach(std::span<std::byte> bytes) {
  for (Word& word : std::span(reinterpret_cast<Word*>(bytes.data()), bytes.size() / sizeof(Word)))
    boost::endian::endian_reverse_inplace(word);
}

class SwappedLease final : public SliceLease {
 public:
  SwappedLease(std::unique_ptr<Lease> stored, std::int64_t width) : SliceLease(std::move(stored), 0), m_width(width) {}

  [[nodiscard]] const std::byte* address() const override { return nullptr; }

  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    const Range whole = widened({byteOffset, byteOffset + std::ssize(out)});
    m_buffer.resize(static_cast<std::size_t>(whole.size()));
    SliceLease::read(whole.begin, m_buffer);
    switch (m_width) {
      case 2: swapEach<std::uint16_t>(m_buffer); break;
      case 4: swapEach<std::uint32_t>(m_buffer); break;
      default: swapEach<std::uint64_t>(m_buffer);
    }
    std::memcpy(out.data(), m_buffer.data() + (byteOffset - whole.begin), out.size());
  }

  void readAndRelease(std::int64_t byteOffset, std::span<std::byte> out) override {
    Lease::readAndRelease(byteOffset, out);  // NOLINT(bugprone-parent-virtual-call): the slice's would not turn them
  }
  Ranges dataRanges(Range bytes) override {
    Ranges ranges;
    for (const Range& stored : SliceLease::dataRanges(widened(bytes)))
      appendRange(ranges, widened(stored).clippedTo(bytes));
    return ranges;
  }

 private:
  [[nodiscard]] Range widened(Range bytes) const {
    return {bytes.begin / m_width * m_width, ceilDiv(bytes.end, m_width) * m_width};
  }

  std::int64_t m_width;
  std::vector<std::byte> m_buffer;
};

class SwappedSource final : public Source {
 public:
  SwappedSource(SourcePtr stored, std::int64_t width)
      : Source(stored->byteSize() / width * width), m_stored(std::move(stored)), m_width(width) {}

  [[nodiscard]] Storage storage() const override {
    return {.kind = StorageKind::Streamed, .note = "stored big-endian, so turned round when read"};
  }
  [[nodiscard]] bool prefersOrder() const override { return m_stored->prefersOrder(); }
  [[nodiscard]] std::int64_t nextChunkBoundary(std::int64_t byteOffset) const override {
    return m_stored->nextChunkBoundary(byteOffset);
  }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override {
    return std::make_unique<SwappedLease>(m_stored->lease(), m_width);
  }

 private:
  SourcePtr m_stored;
  std::int64_t m_width;
};

void checkWithin(const Source& source, std::int64_t byteOffset, std::int64_t byteSize) {
  if (byteOffset >= 0 && byteSize >= 0 && byteOffset <= source.byteSize() && byteSize <= source.byteSize() - byteOffset)
    return;
  throw Error(
      ErrorKind::Format,
      fmt::format(
          "{} bytes at offset {} lie outside the {} that there are; the file is truncated or its index is wrong",
          formatCount(byteSize), formatCount(byteOffset), formatCount(source.byteSize())));
}

}  // namespace

SourcePtr sliceSource(const SourcePtr& source, std::int64_t byteOffset, std::int64_t byteSize) {
  checkWithin(*source, byteOffset, byteSize);
  return std::make_shared<SliceSource>(source, byteOffset, byteSize);
}

SourcePtr byteSwapped(const SourcePtr& source, DType dtype) {
  const std::int64_t width = itemBytes(partType(dtype));
  if (width == 1) return source;
  if (const ChunkedSource* chunked = source->chunks(); chunked != nullptr && chunked->array().itemSize % width == 0)
    return withEachChunk(*chunked, [dtype](const SourcePtr& chunk) { return byteSwapped(chunk, dtype); });
  return std::make_shared<SwappedSource>(source, width);
}

std::string readBytes(const SourcePtr& source, std::int64_t byteOffset, std::int64_t byteSize) {
  checkWithin(*source, byteOffset, byteSize);
  std::string bytes(static_cast<std::size_t>(byteSize), '\0');
  if (bytes.empty()) return bytes;
  const auto lease = source->lease();
  for (const Range& stored :
       lease->dataRanges({byteOffset, byteOffset + byteSize})) {  // on tmpfs, reading fills a hole
    auto* first = reinterpret_cast<std::byte*>(bytes.data()) + (stored.begin - byteOffset);
    lease->read(stored.begin, {first, static_cast<std::size_t>(stored.size())});
  }
  lease->verify();
  return bytes;
}

}  // namespace tdscope
