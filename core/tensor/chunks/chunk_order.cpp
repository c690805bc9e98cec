#include "core/tensor/chunks/chunk_order.h"

#include "core/tensor/chunks/chunk_reader.h"

namespace tdscope {
namespace {

/// The parts of a view in each of its chunks, laid end to end in the C order of their cells.
class ChunkOrderSource final : public Source {
 public:
  ChunkOrderSource(SourcePtr chunked, ChunkView view)
      : Source(view.byteSize()), m_chunked(std::move(chunked)), m_view(std::move(view)) {}

  [[nodiscard]] Storage storage() const override { return m_chunked->storage(); }
  [[nodiscard]] bool prefersOrder() const override { return m_chunked->prefersOrder(); }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<ChunkOrderLease>(*this); }

  [[nodiscard]] std::int64_t nextChunkBoundary(std::int64_t byteOffset) const override {
    if (m_view.source().array().cost == ChunkCost::Plain || byteOffset >= byteSize()) return byteOffset;
    const Range run = runOf(boxAt(byteOffset));
    return run.begin == byteOffset ? byteOffset : run.end;
  }

 private:
  class ChunkOrderLease final : public Lease {
   public:
    explicit ChunkOrderLease(const ChunkOrderSource& source) : m_source(source), m_reader(source.m_view) {}

    void read(std::int64_t byteOffset, std::span<std::byte> out) override {
      const Range wanted{byteOffset, byteOffset + std::ssize(out)};
      for (std::int64_t at = wanted.begin; at < wanted.end; at = m_run.end) {
        if (at < m_run.begin || at >= m_run.end) {
          const ChunkView::Box box = m_source.boxAt(at);
          m_run = m_source.runOf(box);
          m_reader.turnTo(m_source.m_view.within(box));
          m_reader.expect({0, m_run.size()}, {});
        }
        m_reader.copy(wanted.clippedTo(m_run).shifted(-m_run.begin), out.data() + (at - wanted.begin));
      }
    }

    void verify() override { m_reader.verify(); }

    Ranges dataRanges(Range bytes) override {
      Ranges ranges;
      for (const Range& run :
           m_source.m_view.storedBytes([&](const ChunkView::Box& box) { return m_source.runOf(box); }))
        appendRange(ranges, run.clippedTo(bytes));
      return ranges;
    }

   private:
    const ChunkOrderSource& m_source;
    ChunkReader m_reader;
    Range m_run;
  };

  // Both narrow a run axis by axis: each position along an axis accounts for an equal share of it.

  [[nodiscard]] ChunkView::Box boxAt(std::int64_t byteOffset) const {
    ChunkView::Box box;
    Range run{0, byteSize()};
    for (const std::int64_t size : m_view.sizes()) {
      const std::int64_t each = run.size() / size;
      box.push_back(m_view.segmentAt(box.size(), (byteOffset - run.begin) / each));
      run = Range{box.back().begin * each, box.back().end * each}.shifted(run.begin);
    }
    return box;
  }

  [[nodiscard]] Range runOf(const ChunkView::Box& box) const {
    Range run{0, byteSize()};
    for (std::size_t i = 0; i < box.size(); ++i) {
      const std::int64_t each = run.size() / m_view.sizes()[i];
      run = Range{box[i].begin * each, box[i].end * each}.shifted(run.begin);
    }
    return run;
  }

  SourcePtr m_chunked;  // which the view only points at
  ChunkView m_view;
};

}  // namespace

Tensor chunkByChunk(const Tensor& tensor, const ChunkView& view) {
  return {std::make_shared<ChunkOrderSource>(tensor.source(), view.inChunkOrder()), tensor.dtype(),
          Shape{tensor.elementCount()}};
}

}  // namespace tdscope
