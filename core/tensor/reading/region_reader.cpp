#include "core/tensor/reading/region_reader.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/tensor/chunks/chunk_reader.h"
#include "core/tensor/sources/mapped_file.h"

namespace tdscope {

/// The view as lines of contiguous runs: the last axis steps from run to run, and those before it from line to line.
struct RegionReader::Plan {
  SourcePtr source;
  std::int64_t itemSize = 0;
  std::int64_t count = 0;
  std::int64_t runBytes = 0;
  Layout runs;
  Ranges storedBytes;
  bool dense = true;
  std::optional<TransposingReader> transposing;  // unused, for each reader to copy
  std::optional<ChunkView> chunks;

  [[nodiscard]] Range bytesOf(Range positions) const { return {positions.begin * itemSize, positions.end * itemSize}; }
  [[nodiscard]] bool isOneRun() const { return runBytes == count * itemSize; }
  /// For a view that is one run.
  [[nodiscard]] Range sourceBytesOf(Range positions) const { return bytesOf(positions).shifted(runs.offsetOf(0)); }
  /// The bytes spanned by the first step along the outermost axis.
  [[nodiscard]] Range firstRowBytes() const {
    return Layout{runs.byteOffset, {runs.axes.begin() + 1, runs.axes.end()}}.bounds(runBytes);
  }
  [[nodiscard]] Ranges::const_iterator firstStoredEndingAfter(std::int64_t byteOffset) const {
    return std::partition_point(storedBytes.begin(), storedBytes.end(),
                                [&](const Range& stored) { return stored.end <= byteOffset; });
  }
};

namespace {

template <std::size_t Bytes>
void copyFixedRuns(const std::byte* from, std::int64_t byteStride, std::int64_t count, std::byte* out) {
  for (std::int64_t i = 0; i < count; ++i) std::memcpy(out + i * std::int64_t{Bytes}, from + i * byteStride, Bytes);
}

/// Repeats the first `runBytes` of `out` until there are `count` such runs.
void repeatRun(std::byte* out, std::int64_t runBytes, std::int64_t count) {
  for (std::int64_t done = 1; done < count; done *= 2)
    std::memcpy(out + done * runBytes, out, static_cast<std::size_t>(std::min(done, count - done) * runBytes));
}

void copyStridedRuns(const std::byte* from, std::int64_t byteStride, std::int64_t count, std::int64_t runBytes,
                     std::byte* out) {
  switch (runBytes) {
    case 1: copyFixedRuns<1>(from, byteStride, count, out); break;
    case 2: copyFixedRuns<2>(from, byteStride, count, out); break;
    case 4: copyFixedRuns<4>(from, byteStride, count, out); break;
    case 8: copyFixedRuns<8>(from, byteStride, count, out); break;
    default:
      for (std::int64_t i = 0; i < count; ++i) {
        std::memcpy(out + i * runBytes, from + i * byteStride, static_cast<std::size_t>(runBytes));
      }
  }
}

}  // namespace

RegionReader::RegionReader(const Tensor& tensor) {
  auto plan = std::make_shared<Plan>();
  plan->source = tensor.source();
  plan->runBytes = plan->itemSize = itemBytes(tensor.dtype());
  plan->count = tensor.elementCount();
  plan->chunks = ChunkView::of(tensor);
  if (plan->chunks) {
    m_chunks = std::make_shared<ChunkReader>(*plan->chunks);
    m_plan = std::move(plan);
    return;
  }
  plan->runs = tensor.layout().coalesced();
  if (plan->count > 0) m_transposing = plan->transposing = TransposingReader::of(plan->runs, plan->itemSize);
  Axes& axes = plan->runs.axes;
  if (!axes.empty() && !axes.back().gather && axes.back().byteStride == plan->itemSize) {
    plan->runBytes *= axes.back().size;
    axes.pop_back();
  }
  if (axes.empty()) axes.emplace_back();
  if (plan->count > 0) {
    if (SourcePtr copy = copyOfSmallFile(*plan->source)) plan->source = std::move(copy);
    m_lease = plan->source->lease();
    const Range bounds = tensor.bounds();
    plan->storedBytes = m_lease->dataRanges(bounds);
    plan->dense = totalSize(plan->storedBytes) == bounds.size();
  }
  m_plan = std::move(plan);
}

RegionReader::RegionReader(std::shared_ptr<const Plan> plan)
    : m_plan(std::move(plan)), m_transposing(m_plan->transposing) {
  if (m_plan->chunks) {
    m_chunks = std::make_shared<ChunkReader>(*m_plan->chunks);
  } else if (m_plan->count > 0) {
    m_lease = m_plan->source->lease();
  }
}

RegionReader RegionReader::fork() const { return RegionReader(m_plan); }

const std::byte* RegionReader::view(Range positions) {
  const Plan& plan = *m_plan;
  const std::int64_t first = positions.begin * plan.itemSize;
  const std::int64_t byteCount = positions.size() * plan.itemSize;
  if (byteCount > 0 && m_lease && m_lease->address() != nullptr && first % plan.runBytes + byteCount <= plan.runBytes) {
    const Axis& line = plan.runs.axes.back();
    const std::int64_t run = first / plan.runBytes;
    const std::int64_t offset = lineOffset(run / line.size) + line.offsetOf(run % line.size) + first % plan.runBytes;
    const std::byte* inPlace = m_lease->address() + offset;
    const auto alignment = static_cast<std::uintptr_t>(std::min<std::int64_t>(plan.itemSize, alignof(double)));
    if (reinterpret_cast<std::uintptr_t>(inPlace) % alignment == 0 && isStored({offset, offset + byteCount}))
      return inPlace;
  }
  if (byteCount > 0 && m_lease && plan.isOneRun()) {
    const std::byte* buffered = m_lease->peek(plan.sourceBytesOf(positions));
    if (buffered != nullptr) return buffered;
  }
  if (std::ssize(m_buffer) < byteCount) m_buffer.resize(static_cast<std::size_t>(byteCount));
  copy(positions, m_buffer.data());
  return m_buffer.data();
}

void RegionReader::expect(Range positions, const Job& job) {
  if (m_chunks) m_chunks->expect(m_plan->bytesOf(positions), job);
  if (m_transposing) m_transposing->expect(positions);
  if (m_lease && m_plan->isOneRun()) m_lease->expect(m_plan->sourceBytesOf(positions));
}

std::int64_t RegionReader::preferredRun() const {
  return m_transposing ? TransposingReader::kBandBytes / m_plan->itemSize : 0;
}

void RegionReader::copy(Range positions, std::byte* out) {
  const Plan& plan = *m_plan;
  if (m_chunks) return m_chunks->copy(plan.bytesOf(positions), out);
  if (m_transposing && m_transposing->copy(*m_lease, positions, out, !plan.dense)) return;
  const Axis& line = plan.runs.axes.back();
  const std::int64_t end = positions.end * plan.itemSize;
  for (std::int64_t at = positions.begin * plan.itemSize; at < end;) {
    const std::int64_t run = at / plan.runBytes;
    const std::int64_t within = at % plan.runBytes;
    const std::int64_t step = run % line.size;
    const std::int64_t base = lineOffset(run / line.size);
    std::int64_t done = std::min(end - at, plan.runBytes - within);
    if (done < plan.runBytes) {
      const std::int64_t offset = base + line.offsetOf(step) + within;
      copyBytes({offset, offset + done}, out);
    } else {
      const std::int64_t wholeRuns = std::min((end - at) / plan.runBytes, line.size - step);
      copyRuns(base, {step, step + wholeRuns}, out);
      done = wholeRuns * plan.runBytes;
    }
    at += done;
    out += done;
  }
}

void RegionReader::copyOnce(Range positions, std::byte* out) {
  if (positions.empty()) return;
  if (m_lease && m_lease->address() != nullptr && m_plan->isOneRun() && isStored(m_plan->sourceBytesOf(positions))) {
    const Range bytes = m_plan->sourceBytesOf(positions);
    return m_lease->readAndRelease(bytes.begin, {out, static_cast<std::size_t>(bytes.size())});
  }
  copy(positions, out);
  doneWith(positions);
}

void RegionReader::verify() {
  if (m_lease) m_lease->verify();
  if (m_chunks) m_chunks->verify();
}

Ranges RegionReader::storedPositions() const {
  const Plan& plan = *m_plan;
  if (plan.chunks) {
    Ranges positions;
    for (const Range& bytes : plan.chunks->storedBytes())
      appendRange(positions, {bytes.begin / plan.itemSize, ceilDiv(bytes.end, plan.itemSize)});
    return positions;
  }
  if (plan.count == 0 || plan.storedBytes.empty()) return {};
  const Axis rows = plan.isOneRun() ? Axis{plan.count, plan.itemSize, nullptr} : plan.runs.axes.front();
  if (plan.dense || rows.gather || rows.byteStride == 0) return {{0, plan.count}};

  // A step along the outermost axis counts as stored if any byte it spans is. Going backwards, mirror everything.
  const bool backwards = rows.byteStride < 0;
  const auto facing = [&](Range bytes) { return backwards ? Range{-bytes.end, -bytes.begin} : bytes; };
  const Range firstRow =
      facing(plan.isOneRun() ? Range{0, plan.itemSize}.shifted(plan.runs.byteOffset) : plan.firstRowBytes());
  const std::int64_t stride = std::abs(rows.byteStride);
  const std::int64_t perRow = plan.count / rows.size;
  Ranges positions;
  for (std::size_t i = 0; i < plan.storedBytes.size(); ++i) {
    const Range stored = facing(plan.storedBytes[backwards ? plan.storedBytes.size() - 1 - i : i]);
    const Range hit =
        Range{floorDiv(stored.begin - firstRow.end, stride) + 1, ceilDiv(stored.end - firstRow.begin, stride)}
            .clippedTo({0, rows.size});
    if (!hit.empty()) appendRange(positions, {hit.begin * perRow, hit.end * perRow});
  }
  return positions;
}

void RegionReader::doneWith(Range positions) {
  const Plan& plan = *m_plan;
  if (positions.empty() || m_chunks || m_transposing) return;  // those readers leave little resident
  if (plan.isOneRun()) {
    m_lease->doneWith(plan.bytesOf(positions).shifted(plan.runs.byteOffset));
    return;
  }
  const Axis& rows = plan.runs.axes.front();
  if (rows.gather) return;
  if (plan.runs.axes.size() == 1 && rows.byteStride >= plan.runBytes) {  // one run may be gigabytes long
    const auto offsetOf = [&](std::int64_t byte) {
      return plan.runs.offsetOf(byte / plan.runBytes) + byte % plan.runBytes;
    };
    m_lease->doneWith({offsetOf(positions.begin * plan.itemSize), offsetOf(positions.end * plan.itemSize - 1) + 1});
    return;
  }
  const std::int64_t perRow = plan.count / rows.size;
  const Range finished{positions.begin / perRow, positions.end / perRow};
  if (finished.empty()) return;
  const Range firstRow = plan.firstRowBytes();
  const std::int64_t from = rows.offsetOf(finished.begin);
  const std::int64_t to = rows.offsetOf(finished.end - 1);
  m_lease->doneWith({firstRow.begin + std::min(from, to), firstRow.end + std::max(from, to)});
}

bool RegionReader::isStored(Range bytes) const {
  if (m_plan->dense) return true;
  const auto stored = m_plan->firstStoredEndingAfter(bytes.begin);
  return stored != m_plan->storedBytes.end() && stored->begin <= bytes.begin && bytes.end <= stored->end;
}

std::int64_t RegionReader::lineOffset(std::int64_t line) const {
  const Axes& axes = m_plan->runs.axes;
  std::int64_t offset = m_plan->runs.byteOffset;
  for (std::size_t i = axes.size() - 1; i-- > 0;) {
    offset += axes[i].offsetOf(line % axes[i].size);
    line /= axes[i].size;
  }
  return offset;
}

void RegionReader::copyRuns(std::int64_t lineByteOffset, Range runs, std::byte* out) {
  const Axis& line = m_plan->runs.axes.back();
  const std::int64_t runBytes = m_plan->runBytes;
  if (m_lease->address() != nullptr && !line.gather) {
    const std::int64_t first = lineByteOffset + line.offsetOf(runs.begin);
    const std::int64_t last = lineByteOffset + line.offsetOf(runs.end - 1);
    if (isStored({std::min(first, last), std::max(first, last) + runBytes})) {
      copyStridedRuns(m_lease->address() + first, line.byteStride, runs.size(), runBytes, out);
      return;
    }
  }
  if (line.byteStride == 0) {
    copyBytes({lineByteOffset, lineByteOffset + runBytes}, out);
    repeatRun(out, runBytes, runs.size());
    return;
  }
  for (std::int64_t run = runs.begin; run < runs.end; ++run, out += runBytes) {
    copyBytes(Range{0, runBytes}.shifted(lineByteOffset + line.offsetOf(run)), out);
  }
}

void RegionReader::copyBytes(Range bytes, std::byte* out) {
  if (isStored(bytes)) {
    copyStoredBytes(bytes, out);
    return;
  }
  std::memset(out, 0, static_cast<std::size_t>(bytes.size()));
  for (auto stored = m_plan->firstStoredEndingAfter(bytes.begin);
       stored != m_plan->storedBytes.end() && stored->begin < bytes.end; ++stored) {
    const Range part = stored->clippedTo(bytes);
    copyStoredBytes(part, out + (part.begin - bytes.begin));
  }
}

void RegionReader::copyStoredBytes(Range bytes, std::byte* out) {
  // A call to a device or a decompressor costs far more than a few bytes, so short runs come through a window.
  // It narrows where each byte is computed from many, as a wide row's mean is.
  const std::int64_t windowBytes =
      std::clamp(256 * kKiB / m_plan->source->bytesReadEach(), m_plan->itemSize, 32 * kKiB);
  constexpr std::int64_t kShortRunBytes = 2 * kKiB;
  const auto length = static_cast<std::size_t>(bytes.size());
  // It would also reach into chunks that the view does not need.
  if (m_lease->address() != nullptr || m_plan->isOneRun() || bytes.size() > kShortRunBytes ||
      m_plan->source->chunks() != nullptr) {
    m_lease->read(bytes.begin, {out, length});
    return;
  }
  const bool isFarFromLast = std::abs(bytes.begin - std::exchange(m_lastOffset, bytes.begin)) > windowBytes / 2;
  if (bytes.begin < m_windowBytes.begin || bytes.end > m_windowBytes.end) {
    if (isFarFromLast) return m_lease->read(bytes.begin, {out, length});  // as random rows are
    const std::int64_t begin = bytes.begin / windowBytes * windowBytes;
    const Range window{begin, std::min(std::max(begin + windowBytes, bytes.end), m_plan->source->byteSize())};
    m_windowBytes = {};
    m_window.resize(static_cast<std::size_t>(window.size()));
    m_lease->read(window.begin, m_window);
    m_windowBytes = window;
  }
  std::memcpy(out, m_window.data() + (bytes.begin - m_windowBytes.begin), length);
}

std::vector<std::byte> readRegion(const Tensor& tensor, Range positions) {
  std::vector<std::byte> bytes(static_cast<std::size_t>(positions.size() * itemBytes(tensor.dtype())));
  RegionReader reader(tensor);
  reader.copy(positions, bytes.data());
  reader.verify();
  return bytes;
}

std::vector<std::byte> readAll(const Tensor& tensor) { return readRegion(tensor, {0, tensor.elementCount()}); }

}  // namespace tdscope
