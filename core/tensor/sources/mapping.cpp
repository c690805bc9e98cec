#include "core/tensor/sources/mapping.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/platform/files.h"
#include "core/platform/pages.h"

namespace tdscope {
namespace {

void checkIdentity(const std::optional<FileStatus>& found, const FileIdentity& expected, const std::string& path) {
  if (found && found->identity == expected) return;
  throw Error(ErrorKind::Io,
              fmt::format("was {} after the dataset was opened; reload the dataset", found ? "replaced" : "deleted"),
              path);
}

void checkLength(const FileStatus& status, std::int64_t byteSize, const std::string& path) {
  if (status.byteSize >= byteSize) return;
  throw Error(ErrorKind::Io,
              fmt::format("was truncated to {} bytes after the dataset was opened; {} are needed",
                          formatCount(status.byteSize), formatCount(byteSize)),
              path);
}

boost::iostreams::mapped_file_source mapWhole(const File& file, std::int64_t byteSize) {
  try {
    // Through the descriptor, so that Boost maps the very file that was checked.
    return boost::iostreams::mapped_file_source(platform::pathOfDescriptor(file.descriptor()),
                                                static_cast<std::size_t>(byteSize));
  } catch (const std::ios_base::failure&) {
    return {};  // the file system has no shared mappings, or the address space is used up; reading still works
  }
}

}  // namespace

File openUnchanged(const std::string& path, const FileIdentity& identity) {
  std::optional<File> file;
  try {
    file = File::openToRead(path);
  } catch (const Error&) {
    checkIdentity(fileStatus(path), identity, path);
    throw;
  }
  checkIdentity(file->status(), identity, path);
  return std::move(*file);
}

void checkUnchanged(const std::string& path, const FileIdentity& identity, std::int64_t byteSize) {
  const std::optional<FileStatus> status = fileStatus(path);
  checkIdentity(status, identity, path);
  checkLength(*status, byteSize, path);
}

void readInFull(const File& file, std::int64_t byteOffset, std::span<std::byte> out) {
  if (file.readAt(byteOffset, out)) return;
  checkLength(file.status(), byteOffset + std::ssize(out), file.path());
  throw Error(ErrorKind::Io, "could not be read in full: it was truncated meanwhile", file.path());
}

Error lossOfPages(const std::string& path) {
  return {ErrorKind::Io, "could not be read in full: it was truncated meanwhile, or the disk failed", path};
}

Mapping::Mapping(const std::string& path, const FileStatus& expected, bool tryMapping)
    : m_file(openUnchanged(path, expected.identity)),
      m_memory(tryMapping ? mapWhole(m_file, expected.byteSize) : boost::iostreams::mapped_file_source()),
      m_guard(m_memory.data(), m_memory.size()) {}

void Mapping::verify(std::int64_t byteSize) const {
  const FileStatus status = m_file.status();
  // A mapping outlives its file's name. Some network file systems count no names at all, so the path decides.
  if (!status.hasName) checkIdentity(fileStatus(m_file.path()), status.identity, m_file.path());
  // The size matters too: a cut inside a page raises no fault, and a lost tail looks like a hole.
  checkLength(status, byteSize, m_file.path());
  if (hasLostPages()) throw lossOfPages(m_file.path());
}

void Mapping::read(std::int64_t byteOffset, std::span<std::byte> out) const {
  if (m_file.readAt(byteOffset, out)) return;
  verify(byteOffset + std::ssize(out));
  throw Error(ErrorKind::Io, "could not be read in full: it was truncated meanwhile", m_file.path());
}

void Mapping::release(Range bytes) {
  char* start = const_cast<char*>(m_memory.data());
  const std::int64_t begin = bytes.begin / pageBytes() * pageBytes();
  platform::releasePages(start + begin, static_cast<std::size_t>(bytes.end - begin));

  // Before Linux 6.14 that leaves the page tables, 2 GiB of them for each TiB. Mapping the file over itself frees
  // them, in one step that readers do not notice.
  constexpr std::int64_t kRemapBytes = 8 * kGiB;
  const std::int64_t before = m_releasedBytes.fetch_add(bytes.size(), std::memory_order_relaxed);
  if (std::cmp_greater(m_memory.size(), kRemapBytes) && before / kRemapBytes != (before + bytes.size()) / kRemapBytes)
    (void)::mmap(start, m_memory.size(), PROT_READ, MAP_SHARED | MAP_FIXED, m_file.descriptor(), 0);
}

}  // namespace tdscope
