#include "core/operations/values.h"

#include <cstring>

#include "core/device/cuda/gpu_hand_over.h"
#include "core/device/cuda/gpu_memory.h"
#include "core/device/cuda/upload_ring.h"
#include "core/dict/walk.h"
#include "core/sampling/sampler.h"
#include "core/scan/result_cache.h"
#include "core/tensor/hand_over.h"
#include "core/tensor/reading/blocks.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope {
namespace {

void checkSentBytes(const std::string& bytes, std::int64_t expected) {
  if (std::ssize(bytes) != expected) throw Error(ErrorKind::Format, "the server sent the wrong number of values");
}

Handover fetchValues(const Snapshot& dataset, const Selection& selection, const Job& job) {
  const CatalogEntry leaf = dataset.ask(CatalogRequest{selection}, job).entries.at(0);
  if (!leaf.dtype) throw Error(ErrorKind::Argument, "is not a tensor", dataset.address(), formatKey(selection.key));
  const std::int64_t itemSize = itemBytes(*leaf.dtype);
  Handover values =
      blankHandover(*leaf.dtype, leaf.kind == NodeKind::Jagged ? Shape{leaf.byteSize / itemSize} : leaf.shape);
  const std::int64_t count = elementCount(values.shape);
  for (std::int64_t first = 0; first < count;) {
    const Range positions{first, std::min(count, first + kMostValueBytes / itemSize)};
    const std::string bytes = dataset.ask(BytesRequest{selection, positions}, Job(job.stopToken()));
    checkSentBytes(bytes, positions.size() * itemSize);
    std::memcpy(static_cast<std::byte*>(values.first.get()) + first * itemSize, bytes.data(), bytes.size());
    job.advance(positions.size(), count);
    first = positions.end;
  }
  return values;
}

/// For a service in this process.
const Dataset& heldBy(const Snapshot& dataset) { return dataset.handleBeside(dataset).held<Dataset>(); }

Handover handOverAs(const Tensor& values, Taking taking, const Job& job) {
  return taking.staysOnGpu && gpuOf(values) ? handOverOnGpu(values, taking.copying, job)
                                            : handOverValues(values, taking.copying, job);
}

bool isTakenAtOnce(const Tensor& values, Taking taking) {
  const bool mayStay = taking.copying != Copying::Always;
  if (gpuOf(values)) return taking.staysOnGpu && mayStay && obstacleInLayout(values).empty();
  if (mayStay && obstacleToMapping(values).empty()) return true;
  const Source& source = *values.source();
  return values.byteSize() <= kBlockBytes && !source.prefersOrder() && source.chunks() == nullptr &&
         source.bytesReadEach() == 1;
}

}  // namespace

std::optional<Handover> takeValuesAtOnce(const Snapshot& dataset, const Selection& selection, Taking taking) {
  if (!dataset.service()->isInThisProcess()) return std::nullopt;
  const Tensor values = resolveValues(heldBy(dataset), selection);
  return isTakenAtOnce(values, taking) ? std::optional(handOverAs(values, taking, {})) : std::nullopt;
}

std::vector<std::optional<Handover>> takeLeavesAtOnce(const Snapshot& dataset, Taking taking) {
  // Many small copies take long too.
  std::int64_t roomForCopies = 64 * kMiB;
  std::vector<std::optional<Handover>> taken;
  forEachNode(resolve(heldBy(dataset), {}), {}, [&](const Key& /*key*/, const Node& node) {
    const Tensor* values = node.values();
    if (values == nullptr) return;
    std::optional<Handover>& own = taken.emplace_back();
    if (roomForCopies > 0 && isTakenAtOnce(*values, taking)) own = handOverAs(*values, taking, {});
    if (own && own->isCopy) roomForCopies -= values->byteSize();
  });
  return taken;
}

std::optional<int> gpuOfLeaf(const Snapshot& dataset, const Selection& selection) {
  return dataset.service()->isInThisProcess() ? gpuOf(resolveValues(heldBy(dataset), selection)) : std::nullopt;
}

void forgetScansOfChangeableMemory() {
  if (GpuMemory::mayAnyChange()) resultCache().clear();
}

Handover takeValues(const Snapshot& dataset, const Selection& selection, Taking taking, const Job& job) {
  if (dataset.service()->isInThisProcess()) return handOverAs(resolveValues(heldBy(dataset), selection), taking, job);
  if (taking.copying == Copying::Never) {
    throw Error(ErrorKind::Refused, "cannot be handed over without a copy: another process has it", dataset.address(),
                formatKey(selection.key));
  }
  return fetchValues(dataset, selection, job);
}

Batches::Batches(const Snapshot& dataset, const SamplerRequest& request, const Job& job, std::optional<int> gpu)
    : m_service(dataset.service()), m_made(dataset.ask(request, job)) {
  constexpr std::int64_t kAlignment = 512;  // as torch aligns its own tensors
  for (const BatchField& field : layout().fields)
    m_blockOffsets.push_back(saturatingAdd(m_blockOffsets.back(), (field.byteSize() / kAlignment + 1) * kAlignment));
  if (gpu) m_ring = std::make_shared<UploadRing>(Gpu::of(*gpu), m_blockOffsets.back());
}

void Batches::drawToGpu(std::uint64_t number, std::uint64_t block, void* stream, const Job& job) const {
  m_ring->send(block, stream, [&](std::byte* pinned) {
    std::vector<std::byte*> fields(layout().fields.size());
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = pinned + m_blockOffsets[i];
    draw(number, fields, job);
  });
}

bool Batches::areReadInPlace() const {
  return m_service->isInThisProcess() && m_made.sampler.held<Sampler>().readsInPlace();
}

void Batches::draw(std::uint64_t number, std::span<std::byte* const> fields, const Job& job) const {
  if (m_service->isInThisProcess()) return m_made.sampler.held<Sampler>().draw(number, fields, job);
  if (fields.size() != layout().fields.size()) throw Error(ErrorKind::Argument, "the batch has other leaves");
  const std::string bytes = m_service->ask(DrawRequest{m_made.sampler, number}, job);
  checkSentBytes(bytes, layout().byteSize());
  const char* next = bytes.data();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::int64_t fieldBytes = layout().fields[i].byteSize();
    std::copy_n(std::exchange(next, next + fieldBytes), fieldBytes, reinterpret_cast<char*>(fields[i]));
  }
}

}  // namespace tdscope
