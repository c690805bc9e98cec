#include "core/vocabulary/handle.h"

#include <atomic>

#include "core/serial/archive.h"

namespace tdscope {

Error Handle::notHeld() { return {ErrorKind::Argument, "the request names something that this service does not hold"}; }

std::uint64_t Handle::nextId() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

void Encoding<Handle>::write(ArchiveWriter& writer, const Handle& handle) {
  writer.write(handle.id());
  if (handle.id() == 0) return;
  if (writer.handles() == nullptr) throw Handle::notHeld();
  writer.handles()->noteSent(handle);
}

void Encoding<Handle>::read(ArchiveReader& reader, Handle& handle) {
  const auto id = reader.read<std::uint64_t>();
  if (id != 0 && reader.handles() == nullptr) throw Handle::notHeld();
  handle = id == 0 ? Handle() : reader.handles()->received(id);
}

}  // namespace tdscope
