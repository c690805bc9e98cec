// The formats that hold one leaf. Their content is a dict with that one entry.

#include <array>

#include "core/base/output_file.h"
#include "core/formats/fitting.h"
#include "core/formats/numpy/npy.h"
#include "core/tensor/file_filler.h"
#include "core/tensor/reading/blocks.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/vocabulary/tensors/scalar.h"

namespace tdscope {
namespace {

class CsvLines {
 public:
  explicit CsvLines(const File& file) : m_file(file) {}

  void addLines(const Tensor& values, std::int64_t lineCount, const Job& job) {
    constexpr std::int64_t kProgressStep = 4096;
    const std::int64_t perLine = lineCount == 0 ? 0 : values.elementCount() / lineCount;
    for (std::int64_t line = 0; perLine == 0 && line < lineCount; ++line) put("", '\n', job);
    const std::int64_t itemSize = itemBytes(values.dtype());
    alignas(double) constexpr std::array<std::byte, 2 * sizeof(double)> kZeros{};
    // Text has no holes, so progress counts every value and not, as the reader would, the stored ones.
    BlockReader(values).forEachInOrder(job.part(0, 1), [&](std::size_t /*part*/, const Block& block) {
      for (std::int64_t i = 0; i < block.count(); ++i) {
        const std::byte* bytes = block.isHole() ? kZeros.data() : block.data[0] + i * itemSize;
        put(formatScalar(loadScalar(values.dtype(), bytes)),
            (block.positions.begin + i + 1) % perLine == 0 ? '\n' : ',', job);
        if ((block.positions.begin + i + 1) % kProgressStep == 0) job.advance(kProgressStep, values.elementCount());
      }
    });
  }

  void flush() {
    m_file.writeAt(m_written, m_pending);
    m_written += std::ssize(m_pending);
    m_pending.clear();
  }

 private:
  void put(std::string_view cell, char separator, const Job& job) {
    m_pending.append(cell).push_back(separator);
    if (std::ssize(m_pending) < kMiB) return;
    job.checkpoint();
    flush();
  }

  const File& m_file;
  std::string m_pending;
  std::int64_t m_written = 0;
};

void writeCsv(const Node& node, const File& file, const Job& job) {
  CsvLines writer(file);
  if (const auto* jagged = node.as<Jagged>()) {
    for (std::int64_t i = 0; i < jagged->count(); ++i)
      writer.addLines(jagged->component(i), 1, job.part(1, static_cast<double>(jagged->count())));
  } else {
    writer.addLines(*node.values(), node.values()->rank() == 0 ? 1 : node.values()->size(0), job);
  }
  writer.flush();
}

Loss shapesOfComponents(const Entry& leaf, LossKind kind = LossKind::Data) {
  return {{leaf.name}, kind, "the shapes of a jagged leaf's components"};
}

Fitted fitValuesAfter(const std::string& header, const Entry& leaf, const Tensor& values) {
  Fitted fitted{TensorDict({}, {{leaf.name, values}})};
  // Bare bytes never have a shape, so whoever asks for them expects none.
  if (leaf.node.as<Jagged>() != nullptr)
    fitted.caveats.losses.push_back(shapesOfComponents(leaf, header.empty() ? LossKind::Form : LossKind::Data));
  fitted.write = [header, values](const std::string& path, const Job& job) {
    writeNewFile(path, [&](const File& file) {
      file.writeAt(0, header);
      file.resize(std::ssize(header) + values.byteSize());
      fillFile(file, {{values, std::ssize(header)}}, job);
    });
  };
  return fitted;
}

Fitted fitNpy(const Content& content) {
  const Entry& leaf = content.dict.entries().front();
  Losses widened;
  const Tensor values = inNumpyType(*leaf.node.values(), {leaf.name}, widened);
  Fitted fitted = fitValuesAfter(npyHeader(numpyCode(values.dtype()), values.shape()), leaf, values);
  addLosses(fitted.caveats.losses, widened);
  return fitted;
}

Fitted fitBytes(const Content& content) {
  const Entry& leaf = content.dict.entries().front();
  return fitValuesAfter("", leaf, *leaf.node.values());
}

Fitted fitCsv(const Content& content) {
  constexpr std::int64_t kShortestCell = 2;
  const Entry& leaf = content.dict.entries().front();
  Fitted fitted{.dict = content.dict, .leastBytes = leaf.node.values()->elementCount() * kShortestCell};
  if (const auto* jagged = leaf.node.as<Jagged>(); jagged != nullptr && jagged->componentRank() > 1)
    fitted.caveats.losses.push_back(shapesOfComponents(leaf));
  fitted.write = [node = leaf.node](const std::string& path, const Job& job) {
    writeNewFile(path, [&](const File& file) { writeCsv(node, file, job); });
  };
  return fitted;
}

}  // namespace

const Writer kNpyWriter{{"NumPy array", {".npy"}, OutputKind::File, true}, fitNpy};
const Writer kCsvWriter{{"Comma-separated text", {".csv"}, OutputKind::File, true}, fitCsv};
const Writer kBytesWriter{{"Raw bytes", {".bin"}, OutputKind::File, true}, fitBytes};

}  // namespace tdscope
