#include "core/open/open.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/dict/key_shapes.h"
#include "core/episodes/layouts/as_steps.h"
#include "core/episodes/layouts/inner_buffers.h"
#include "core/episodes/layouts/steps.h"
#include "core/formats/format.h"
#include "core/formats/memmap/raw_folder.h"
#include "core/io/file_tree.h"
#include "core/io/zip/zip_tree.h"
#include "core/tensor/sources/mapped_file.h"

namespace tdscope {
namespace {

Candidate examine(const std::string& path, const FileStatus& status) {
  Candidate candidate{path, status};
  if (status.type != FileType::Regular) return candidate;
  return candidate.withContent(mapWholeFile(path, status));
}

[[noreturn]] void explainUnrecognised(const Candidate& candidate, const std::string& path) {
  rejectLfsPointer(candidate.head, path);
  throw Error(ErrorKind::Format,
              "is not a dataset; expected a tensordict memmap folder (meta.json beside .memmap files), a TorchRL "
              "or distributed checkpoint, a Zarr store, or a whole .tdz, consolidated, safetensors, torch.save, "
              "pickle, .npy, .npz or HDF5 file. A file of bare values needs a dtype and shape: Read as, or --raw "
              "STEM=DTYPE:SHAPE",
              path);
}

void overrideRows(Dataset& dataset) {
  const OpenOptions& options = dataset.options;
  const Shape& batchSize = dataset.dict().batchSize();
  const auto checked = [&](std::int64_t value, std::int64_t end, std::string_view what) {
    if (!batchSize.empty() && value >= 0 && value < end) return value;
    throw Error(ErrorKind::Argument,
                fmt::format("{} {} does not fit the batch size {}", what, value, formatShape(batchSize)), dataset.path);
  };
  const std::int64_t capacity = batchSize.empty() ? 0 : batchSize[0];
  RowModel& rows = dataset.rows;
  if (options.filledRows) {
    const bool isFull = checked(*options.filledRows, capacity + 1, "a length of") == capacity;
    rows = {.filledRows = options.filledRows,
            .timeAxis = rows.timeAxis,
            .oldestRow = isFull ? rows.oldestRow : 0,
            .order = isFull ? rows.order : RingOrder::Known};
  }
  if (options.oldestRow) {
    if (options.filledRows.value_or(capacity) != capacity)
      throw Error(ErrorKind::Argument, "only a full buffer has a cursor apart from its length");
    rows = {capacity, rows.timeAxis, checked(*options.oldestRow, capacity, "a cursor of")};
  }
  if (options.timeAxis && options.timeAxis != rows.timeAxis && !rows.isEstimated) rows.recordedLength.reset();
  if (options.timeAxis)
    rows.timeAxis = static_cast<std::size_t>(
        checked(static_cast<std::int64_t>(*options.timeAxis), std::ssize(batchSize), "time axis"));
}

void layOutSteps(Dataset& dataset) {
  try {
    dataset = stepsOf(dataset);
  } catch (const Error& error) {
    dataset.notes.push_back(std::string("It is shown as it is stored, since its steps cannot be read. ") +
                            error.what());
  }
}

void applyOptions(Dataset& dataset, const std::string& path) {
  const OpenOptions options = dataset.options;
  if (!options.rawLeaves.empty() && !dataset.lacksMetadata)
    throw Error(ErrorKind::Argument, "has no .memmap files to read as raw", path);
  if (options.groupDottedNames) {
    dataset.root = groupDottedNames(dataset.dict());
    dataset.memmapPath.clear();
  }
  if (options.asSteps) layOutSteps(dataset);
  overrideRows(dataset);
  for (const std::string& definition : options.derived) {
    dataset.root = withDerivedEntry(dataset, definition);
    dataset.memmapPath.clear();
  }
  chooseRowsOfInnerBuffers(dataset);
}

}  // namespace

DatasetPtr openDataset(const std::string& path, const Job& job, const OpenOptions& options) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  const std::string resolved = resolvedPath(path);
  const auto status = fileStatus(resolved);
  if (!status) throw Error(ErrorKind::NoSuchFile, "no such file or folder", path);
  auto dataset = std::make_shared<Dataset>(Dataset{.options = options});
  // A file keeps the name it was opened by: in a model cache it is a link to a blob that is named by its hash.
  const bool keepsName = status->type == FileType::Regular;
  dataset->path =
      keepsName
          ? DiskTree(resolvedPath(path.substr(0, path.size() - fileName(path).size()) + ".")).describe(fileName(path))
          : resolved;
  dataset->name = fileName(dataset->path);
  FilesOutside outside(dataset->path);
  try {
    const Candidate candidate = examine(dataset->path, *status);
    // Bare values may start like anything. A zip of raw files is a folder like any other.
    if (candidate.content && !options.rawLeaves.empty() && !candidate.head.starts_with(kZipSignature)) {
      readRawFile(candidate.content, *dataset);
    } else {
      const Format* format = formatOf(candidate);
      if (format == nullptr) explainUnrecognised(candidate, path);
      dataset->format = format->name;
      format->read(candidate, *dataset, job);
    }
  } catch (const Error& error) {
    throw error.inFile(dataset->path);
  }
  applyOptions(*dataset, path);
  dataset->otherFiles = outside.paths();
  dataset->openedNanoseconds = now.count();
  return dataset;
}

DatasetPtr readShared(const DatasetPtr& shared, const OpenOptions& options) {
  auto dataset = std::make_shared<Dataset>(*shared);
  dataset->shared = shared;
  dataset->options = options;
  applyOptions(*dataset, shared->name);
  return dataset;
}

Likeness likenessOf(const std::string& path) {
  const auto status = fileStatus(path);
  const Format* format = status ? formatOf(examine(path, *status)) : nullptr;
  if (format == nullptr) return Likeness::None;
  return format == &kPickleFormat || format == &kCompressedFormat ? Likeness::Possible : Likeness::Dataset;
}

bool isUnknownFile(const std::string& path) {
  const auto status = fileStatus(path);
  return status && status->type == FileType::Regular && !isDataset(path);
}

}  // namespace tdscope
