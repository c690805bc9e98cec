#include "core/sampling/joined_bytes.h"

#include <cstring>
#include <mutex>
#include <utility>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/fault_guard.h"
#include "core/tensor/sources/file_pages.h"
#include "core/tensor/sources/mapping.h"

namespace tdscope {

/// A whole file in a mapping of its own, which takes no descriptor.
class JoinedBytes::GuardedFile {
 public:
  explicit GuardedFile(const MappedFile& file) : m_file(file) {}

  /// Null if it is not to be mapped.
  [[nodiscard]] const std::byte* bytes() {
    if (!m_isTried.load(std::memory_order_acquire)) map();
    return m_pages.get();
  }

  /// After reading. A cut raises a fault in the pages that it takes whole, and zeroes the rest of the one that it falls
  /// in. So no value has been lost while the last byte that was not zero still is not, and that needs no system call.
  void verify() const {
    const bool seemsWhole = *static_cast<const volatile std::byte*>(m_witness) != std::byte{0} || m_endsInZeros;
    if (seemsWhole && !m_guard->tripped()) return;
    checkUnchanged(m_file.path(), m_file.status().identity, m_file.status().byteSize);
    if (m_guard->tripped()) throw lossOfPages(m_file.path());
  }

 private:
  void map() {
    constexpr std::int64_t kLeftForOthers = 16'384;
    const std::lock_guard lock(m_mutex);
    if (m_isTried) return;
    const std::int64_t byteSize = m_file.status().byteSize;
    if (spareMappings() > kLeftForOthers && !m_file.hasHolesInMemory()) {
      m_pages = mapPages(m_file, {0, byteSize}, Sharing::SharedReadOnly);
      m_guard.emplace(m_pages.get(), static_cast<std::size_t>(byteSize));
      const std::byte* lastPage = m_pages.get() + (byteSize - 1) / pageBytes() * pageBytes();
      for (m_witness = m_pages.get() + byteSize - 1; m_witness > lastPage && *m_witness == std::byte{0};) --m_witness;
      m_endsInZeros = *m_witness == std::byte{0};
      checkUnchanged(m_file.path(), m_file.status().identity, byteSize);
    }
    m_isTried.store(true, std::memory_order_release);
  }

  std::atomic<bool> m_isTried{false};
  bool m_endsInZeros = false;
  const std::byte* m_witness = nullptr;
  std::shared_ptr<std::byte> m_pages;
  std::optional<FaultGuard> m_guard;  // after the pages, so that it goes first
  const MappedFile& m_file;
  std::mutex m_mutex;
};

std::unique_ptr<const JoinedBytes> JoinedBytes::of(const SourcePtr& source) {
  auto joined = std::make_unique<const JoinedBytes>(source);
  return joined->m_files.empty() ? nullptr : std::move(joined);
}

JoinedBytes::JoinedBytes(const SourcePtr& source) { add({source, DType::UInt8, Shape{source->byteSize()}}); }

JoinedBytes::~JoinedBytes() = default;

void JoinedBytes::add(const Tensor& part) {
  if (part.byteSize() == 0) return;
  const Source& source = *part.source();
  if (const auto* inner = part.isContiguous() && part.byteSize() == source.byteSize() ? source.parts() : nullptr) {
    for (const Tensor& each : *inner) add(each);
    return;
  }
  m_starts.push_back(m_starts.back() + part.byteSize());
  Piece& piece = m_pieces.emplace_back(Piece{part});
  const std::optional<FileRegion> region = source.fileRegion();
  if (!region || !region->file->canBeMapped() || !part.isContiguous()) return;
  std::unique_ptr<GuardedFile>& file = m_files[region->file];
  if (!file) file = std::make_unique<GuardedFile>(*region->file);
  piece.file = file.get();
  piece.fileByteOffset = region->byteOffset + part.bounds().begin;
}

std::size_t JoinedBytes::pieceAt(std::int64_t offset) const {
  const auto ifEven = std::min(static_cast<std::size_t>(offset / m_starts[1]), m_pieces.size() - 1);
  if (m_starts[ifEven] <= offset && offset < m_starts[ifEven + 1]) return ifEven;
  return static_cast<std::size_t>(std::ranges::upper_bound(m_starts, offset) - m_starts.begin() - 1);
}

void JoinedBytes::gather(std::span<const std::int64_t> offsets, std::int64_t byteSize, std::byte* out) const {
  struct Copy {
    const GuardedFile* file;
    const std::byte* from;
    std::byte* to;
    std::size_t length;
  };
  // Nearly every one misses the caches, so all are asked for before any is waited for.
  std::vector<Copy> copies;
  copies.reserve(offsets.size());
  for (const std::int64_t offset : offsets) {
    for (std::size_t place = pieceAt(offset); place < m_pieces.size() && m_starts[place] < offset + byteSize; ++place) {
      const Piece& piece = m_pieces[place];
      const Range own =
          Range{offset, offset + byteSize}.clippedTo({m_starts[place], m_starts[place + 1]}).shifted(-m_starts[place]);
      std::byte* to = std::exchange(out, out + own.size());
      if (const std::byte* bytes = piece.file != nullptr ? piece.file->bytes() : nullptr) {
        copies.push_back(
            {piece.file, bytes + piece.fileByteOffset + own.begin, to, static_cast<std::size_t>(own.size())});
        __builtin_prefetch(copies.back().from);
        continue;
      }
      const std::int64_t itemSize = itemBytes(piece.values.dtype());
      RegionReader reader(piece.values);
      reader.copy({own.begin / itemSize, own.end / itemSize}, to);
      reader.verify();
    }
  }
  for (const Copy& copy : copies) std::memcpy(copy.to, copy.from, copy.length);
  for (const Copy& copy : copies) copy.file->verify();
}

}  // namespace tdscope
