#include "core/tensor/chunks/held_chunks.h"

#include <cstdlib>

#include "core/base/error.h"

namespace tdscope {
namespace {

class SpilledSource final : public Source {
 public:
  SpilledSource(std::shared_ptr<const File> file, Range bytes)
      : Source(bytes.size()), m_file(std::move(file)), m_byteOffset(bytes.begin) {}

  [[nodiscard]] Storage storage() const override { return {.kind = StorageKind::Streamed}; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<SpilledLease>(*this); }

 private:
  class SpilledLease final : public Lease {
   public:
    explicit SpilledLease(const SpilledSource& source) : m_source(source) {}
    void read(std::int64_t byteOffset, std::span<std::byte> out) override {
      if (!m_source.m_file->readAt(m_source.m_byteOffset + byteOffset, out))
        throw Error(ErrorKind::Io, "lost part of a temporary file", spillFolder());
    }

   private:
    const SpilledSource& m_source;
  };

  std::shared_ptr<const File> m_file;
  std::int64_t m_byteOffset;
};

}  // namespace

std::string spillFolder() {
  const char* chosen = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing here sets it
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

const std::optional<Tensor>* HeldChunks::find(std::int64_t cell) const {
  const std::lock_guard lock(m_mutex);
  const auto found = m_chunks.find(cell);
  return found != m_chunks.end() ? &found->second : nullptr;
}

void HeldChunks::hold(std::int64_t cell, const std::optional<Tensor>& chunk, bool maySpill) {
  constexpr std::int64_t kBookkeepingBytes = 512;
  const bool isInMemory = chunk && chunk->source()->memory() != nullptr;
  const std::int64_t byteSize = kBookkeepingBytes + (isInMemory ? chunk->source()->byteSize() : 0);
  std::unique_lock lock(m_mutex);
  if (m_chunks.empty() || m_memoryBytes + byteSize <= kMemoryBytes) {
    m_memoryBytes += byteSize;
    m_chunks.emplace(cell, chunk);
    return;
  }
  lock.unlock();
  const auto spilled = maySpill && isInMemory ? spill(*chunk) : std::nullopt;
  lock.lock();
  if (spilled) m_chunks.emplace(cell, spilled);
}

std::optional<Tensor> HeldChunks::spill(const Tensor& chunk) {
  constexpr std::int64_t kLeftFreeBytes = kGiB;
  const Source& decoded = *chunk.source();
  try {
    if (diskHeadroom(spillFolder()).bytes - kLeftFreeBytes < decoded.byteSize()) return std::nullopt;
    std::unique_lock lock(m_mutex);
    if (!m_file) m_file = std::make_shared<const File>(File::createUnnamed(spillFolder()));
    const Range place = Range{0, decoded.byteSize()}.shifted(m_fileBytes);
    m_fileBytes = place.end;
    lock.unlock();
    m_file->writeAt(place.begin, {decoded.memory(), static_cast<std::size_t>(decoded.byteSize())});
    return Tensor(std::make_shared<SpilledSource>(m_file, place), chunk.dtype(), chunk.layout());
  } catch (const Error&) {
    return std::nullopt;  // decoding it again is slower, but gives the same values
  }
}

void HeldChunks::clear() {
  const std::lock_guard lock(m_mutex);
  m_chunks.clear();
  m_file.reset();
  m_memoryBytes = m_fileBytes = 0;
}

}  // namespace tdscope
