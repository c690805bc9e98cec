#include "core/actions/export.h"

#include <fmt/format.h>

#include <array>

#include "core/actions/source_watch.h"
#include "core/base/error.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "core/formats/npy.h"
#include "core/tensor/blocks.h"
#include "core/tensor/derived.h"
#include "core/tensor/load_scalar.h"
#include "core/tensor/transfer.h"
#include "core/vocabulary/scalar.h"

namespace tdscope {
namespace {

class CsvWriter {
 public:
  explicit CsvWriter(const File& file) : m_file(file) {}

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
  CsvWriter writer(file);
  if (const auto* jagged = node.as<Jagged>()) {
    for (std::int64_t i = 0; i < jagged->count(); ++i)
      writer.addLines(jagged->component(i), 1, job.part(1, static_cast<double>(jagged->count())));
  } else {
    writer.addLines(*node.values(), node.values()->rank() == 0 ? 1 : node.values()->size(0), job);
  }
  writer.flush();
}

void checkDiskSpace(const std::string& file, std::int64_t neededBytes) {
  if (const std::int64_t free = diskHeadroom(file).bytes; neededBytes > free) {
    throw Error(ErrorKind::Refused,
                fmt::format("needs at least {}, but free disk space allows only {}", formatBytes(neededBytes),
                            formatBytes(free)),
                file);
  }
}

}  // namespace

Exported exportValues(const Dataset& dataset, const ExportRequest& request, const Job& job) {
  const std::string extension = fileExtension(request.file);
  if (extension != ".bin" && extension != ".npy" && extension != ".csv") {
    throw Error(ErrorKind::Argument, "the name should end in .npy, .csv or .bin", request.file);
  }
  Tensor values = resolveValues(dataset, request.selection);
  if (extension == ".npy") values = castLazily(values, nearestNumpyType(values.dtype()));
  constexpr std::int64_t kShortestCsvCell = 2;
  checkDiskSpace(request.file, extension == ".csv" ? values.elementCount() * kShortestCsvCell : storedByteSize(values));

  Exported result{values.dtype(), values.shape()};
  const Node node = resolve(dataset, request.selection);
  if (const DType own = node.values()->dtype(); own != values.dtype())
    result.warnings.push_back(
        fmt::format("NumPy has no {}, so the values are widened to {}.", dtypeName(own), dtypeName(values.dtype())));
  if (node.as<Jagged>() != nullptr)
    result.warnings.emplace_back("The file does not keep the shapes of the jagged leaf's components.");
  const SourceWatch watch(dataset, node, job);
  writeStaged({request.file, OutputKind::File, dataset.protectedPath(), request.replace}, job,
              [&](const std::string& staged) {
                writeNewFile(staged, [&](const File& file) {
                  if (extension == ".csv") {
                    writeCsv(node, file, job);
                  } else {
                    const std::string header = extension == ".npy" ? npyHeader(values.dtype(), values.shape()) : "";
                    file.writeAt(0, header);
                    file.resize(std::ssize(header) + values.byteSize());
                    copyToFile(values, file, std::ssize(header), job);
                  }
                  result.byteSize = file.status().byteSize;
                });
              });
  if (const auto change = watch.warningOfChange()) {
    result.warnings.push_back(*change);
    result.sourceChanged = true;
  }
  return result;
}

}  // namespace tdscope
