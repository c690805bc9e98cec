#include "core/operations/values.h"

#include <cstring>

#include "core/sampling/sampler.h"
#include "core/tensor/hand_over.h"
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

}  // namespace

Handover takeValues(const Snapshot& dataset, const Selection& selection, Copying copying, const Job& job) {
  if (dataset.service()->isInThisProcess())
    return handOverValues(resolveValues(dataset.handleBeside(dataset).held<Dataset>(), selection), copying, job);
  if (copying == Copying::Never) {
    throw Error(ErrorKind::Refused, "cannot be handed over without a copy: another process has it", dataset.address(),
                formatKey(selection.key));
  }
  return fetchValues(dataset, selection, job);
}

Batches::Batches(const Snapshot& dataset, const SamplerRequest& request, const Job& job)
    : m_service(dataset.service()), m_made(dataset.ask(request, job)) {}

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
