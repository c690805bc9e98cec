#include "core/process/copied_pages.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/platform/pages.h"
#include "core/process/storage_location.h"

namespace tdscope {
namespace {

class CopyCounter {
 public:
  /// `shift` takes an address to its offset in the file.
  CopyCounter(std::string file, std::int64_t shift) : m_file(std::move(file)), m_shift(shift) {}

  /// Pages that lie between the rows of a strided view are not its own.
  std::int64_t inView(Layout layout, std::int64_t itemBytes) {
    const auto widest = std::ranges::max_element(
        layout.axes, {}, [](const Axis& axis) { return axis.size > 1 ? std::abs(axis.byteStride) : 0; });
    const Range all = layout.bounds(itemBytes);
    if (widest == layout.axes.end()) return inRun(all);
    const auto [count, stride] = std::pair(widest->size, widest->byteStride);
    layout.axes.erase(widest);
    if (std::abs(stride) - layout.bounds(itemBytes).size() < pageBytes()) return inRun(all);
    std::int64_t bytes = 0;
    for (std::int64_t i = 0; i < count; ++i, layout.byteOffset += stride) bytes += inView(layout, itemBytes);
    return bytes;
  }

 private:
  std::int64_t inRun(Range addresses) {
    constexpr std::int64_t kPagesAtOnce = 1 << 16;
    const Range pages{addresses.begin / pageBytes(), ceilDiv(addresses.end, pageBytes())};
    std::int64_t bytes = 0;
    for (std::int64_t page = pages.begin; page < pages.end;) {
      m_entries.resize(static_cast<std::size_t>(std::min(kPagesAtOnce, pages.end - page)));
      if (!m_pageMap.readAt(page * std::int64_t{sizeof(std::uint64_t)}, std::as_writable_bytes(std::span(m_entries))))
        throw Error(ErrorKind::Io, "ends early", m_pageMap.path());
      for (const std::uint64_t entry : m_entries) {
        const Range own = Range{0, pageBytes()}.shifted(page++ * pageBytes()).clippedTo(addresses);
        if (platform::isCopiedPage(entry) && (own.size() == pageBytes() || differsFromFile(own))) bytes += own.size();
      }
    }
    return bytes;
  }

  [[nodiscard]] bool differsFromFile(Range addresses) const {
    std::vector<std::byte> held(static_cast<std::size_t>(addresses.size()));
    std::vector<std::byte> stored = held;
    return m_file.empty() || !File::openToRead(platform::kOwnMemory).readAt(addresses.begin, held) ||
           !File::openToRead(m_file).readAt(addresses.begin + m_shift, stored) || held != stored;
  }

  File m_pageMap = File::openToRead(platform::kOwnPageMap);
  std::string m_file;
  std::int64_t m_shift;
  std::vector<std::uint64_t> m_entries;
};

}  // namespace

std::int64_t countCopiedBytes(const HeldTensor& tensor, const std::string& file, std::int64_t fileByteOffset) {
  Layout layout = layoutOf(tensor);
  layout.byteOffset = static_cast<std::int64_t>(tensor.address);
  const std::int64_t bytes = CopyCounter(file, fileByteOffset - layout.byteOffset).inView(layout, tensor.itemBytes);
  return std::min(bytes, elementCount(tensor.shape) * tensor.itemBytes);
}

}  // namespace tdscope
