#include "core/base/file.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <thread>
#include <utility>

#include "core/base/error.h"
#include "core/platform/files.h"

namespace tdscope {
namespace {

constexpr int kCreateFlags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
constexpr mode_t kCreateMode = 0666;

bool meansAbsent(int code) { return code == ENOENT || code == ENOTDIR || code == ENAMETOOLONG; }

int orMinusErrno(int descriptor) { return descriptor < 0 ? -errno : descriptor; }

}  // namespace

std::optional<FileStatus> fileStatus(const std::string& path) {
  auto status = platform::statusOfPath(path);
  if (status || meansAbsent(errno)) return status;
  throw systemError(errno, "be examined", path);
}

File::File(int descriptor, std::string path, std::string_view action)
    : m_descriptor(descriptor), m_path(std::move(path)) {
  if (descriptor < 0) throw systemError(-descriptor, action, m_path);
}

File File::openToRead(const std::string& path) {
  File file{orMinusErrno(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)), path, "be opened"};
  if (file.status().type != FileType::Regular) throw Error(ErrorKind::Format, "is not a regular file", path);
  return file;
}

File File::locked(const std::string& path, const Job& job) {
  // NFS locks only what is open for writing.
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  File file(descriptor < 0 ? -errno : descriptor, path, "be locked");
  while (::flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw systemError(errno, "be locked", path);
    job.checkpoint();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return file;
}

File File::openToChange(const std::string& path) {
  (void)openToRead(path);  // refuses a FIFO or a device
  return {orMinusErrno(::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK)), path, "be opened for writing"};
}

std::optional<File> File::uncached() const {
  const int descriptor = platform::openToWriteUncached(m_descriptor);
  return descriptor >= 0 ? std::optional(File(descriptor, m_path, "be opened")) : std::nullopt;
}

File File::createUnnamed(const std::string& folder) {
  return {orMinusErrno(platform::createUnnamedFile(folder)), folder, "hold a temporary file"};
}

File File::createInMemory() {
  return {orMinusErrno(platform::createSharedMemoryFile()), "shared memory", "be created"};
}

File File::createInPrivateMemory() {
  return {orMinusErrno(platform::createPrivateMemoryFile()), "a file in memory", "be created"};
}

File File::openFolder(const std::string& path) {
  return {orMinusErrno(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)), path, "be opened"};
}

File File::create(const std::string& path) {
  return {orMinusErrno(::open(path.c_str(), kCreateFlags, kCreateMode)), path, "be created"};
}

File File::createIn(const File& folder, const std::string& name) {
  return {orMinusErrno(::openat(folder.descriptor(), name.c_str(), kCreateFlags, kCreateMode)),
          folder.path() + "/" + name, "be created"};
}

File::File(File&& other) noexcept
    : m_descriptor(std::exchange(other.m_descriptor, -1)), m_path(std::move(other.m_path)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(m_descriptor, other.m_descriptor);
  std::swap(m_path, other.m_path);
  return *this;
}

File::~File() {
  if (m_descriptor >= 0) ::close(m_descriptor);
}

void File::close() {
  if (::close(std::exchange(m_descriptor, -1)) != 0) throw systemError(errno, "be written", m_path);
}

FileStatus File::status() const {
  if (const auto status = platform::statusBelow(m_descriptor, "")) return *status;
  throw systemError(errno, "be examined", m_path);
}

std::optional<FileStatus> File::statusOf(const std::string& relativePath) const {
  auto status = platform::statusBelow(m_descriptor, relativePath.c_str());
  if (status || meansAbsent(errno)) return status;
  const int code = errno;
  throw systemError(code, "be examined", m_path + "/" + relativePath);
}

bool File::livesInMemory() const { return platform::isOnMemoryFileSystem(m_descriptor); }

bool File::canBeMapped() const {
  void* page = ::mmap(nullptr, 1, PROT_READ, MAP_SHARED, m_descriptor, 0);
  return page != MAP_FAILED && ::munmap(page, 1) == 0;
}

Ranges File::dataRanges(Range bytes) const {
  Ranges ranges;
  for (std::int64_t at = bytes.begin; at < bytes.end;) {
    const std::int64_t begin = platform::nextData(m_descriptor, at);
    if (begin < 0 && errno == ENXIO) break;
    if (begin >= bytes.end) break;
    const std::int64_t end = begin < 0 ? -1 : platform::nextHole(m_descriptor, begin);
    if (end <= begin) {  // the file system cannot tell, so nothing may be skipped
      appendRange(ranges, {at, bytes.end});
      break;
    }
    appendRange(ranges, Range{begin, end}.clippedTo(bytes));
    at = end;
  }
  return ranges;
}

std::string File::readAll() const {
  std::string text;
  std::array<char, 16 * kKiB> buffer;  // NOLINT(*-member-init): filled by read
  while (true) {
    const ssize_t count = ::read(m_descriptor, buffer.data(), buffer.size());
    if (count == 0) return text;
    if (count > 0) {
      text.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      throw systemError(errno, "be read", m_path);
    }
  }
}

bool File::readAt(std::int64_t byteOffset, std::span<std::byte> out) const {
  while (!out.empty()) {
    const ssize_t count = ::pread(m_descriptor, out.data(), out.size(), byteOffset);
    if (count == 0) return false;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw systemError(errno, "be read", m_path);
    out = out.subspan(static_cast<std::size_t>(count));
    byteOffset += count;
  }
  return true;
}

void File::writeAt(std::int64_t byteOffset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(m_descriptor, bytes.data(), bytes.size(), byteOffset);
    if (count < 0) {
      if (errno == EINTR) continue;
      throw systemError(errno, "be written", m_path);
    }
    bytes = bytes.subspan(static_cast<std::size_t>(count));
    byteOffset += count;
  }
}

void File::writeAt(std::int64_t byteOffset, std::string_view text) const {
  writeAt(byteOffset, std::as_bytes(std::span(text)));
}

void File::resize(std::int64_t byteSize) const {
  if (::ftruncate(m_descriptor, byteSize) != 0) throw systemError(errno, "be resized", m_path);
}

void File::reserve(std::int64_t byteSize) const {
  if (!platform::reserveSpace(m_descriptor, byteSize)) throw systemError(errno, "reserve its space", m_path);
}

std::string resolvedPath(const std::string& path) {
  if (path.empty()) throw Error(ErrorKind::Argument, "the path is empty");
  std::error_code failure;
  std::filesystem::path resolved = std::filesystem::absolute(path, failure);
  if (!failure) resolved = std::filesystem::weakly_canonical(resolved, failure);
  if (failure) throw systemError(failure.value(), "be examined", path);
  return (resolved.has_filename() ? resolved : resolved.parent_path()).string();
}

std::string fileName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string parentPath(const std::string& path) { return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1)); }

std::string fileExtension(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension().string();
  for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return extension;
}

std::string fileStem(const std::string& path) { return std::filesystem::path(path).stem().string(); }

bool isEntryName(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
}

std::vector<std::string> listFolder(const std::string& path) {
  std::vector<std::string> names;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(path, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    names.push_back(entry->path().filename().string());
  }
  if (failure) throw systemError(failure.value(), "be listed", path);
  std::sort(names.begin(), names.end());
  return names;
}

void makeFolder(const std::string& path) {
  constexpr mode_t kFolderMode = 0777;
  if (::mkdir(path.c_str(), kFolderMode) != 0) throw systemError(errno, "be created", path);
}

std::string withHomeExpanded(const std::string& path) {
  if (!path.starts_with('~')) return path;
  const std::size_t slash = std::min(path.find('/'), path.size());
  const std::string userName = path.substr(1, slash - 1);
  const char* home = nullptr;
  if (userName.empty()) {
    home = std::getenv("HOME");
  } else if (const passwd* user = ::getpwnam(userName.c_str())) {
    home = user->pw_dir;
  }
  return home != nullptr ? home + path.substr(slash) : path;
}

Headroom diskHeadroom(const std::string& path) {
  std::string existing = resolvedPath(path);
  while (!fileStatus(existing)) existing = parentPath(existing);
  Headroom room{Headroom::kUnknown, "free disk space"};
  // A file system that does not count its blocks says that it has none at all.
  if (struct statvfs info{}; ::statvfs(existing.c_str(), &info) == 0 && info.f_blocks > 0)
    room.bytes = static_cast<std::int64_t>(std::min<std::uint64_t>(info.f_bavail * info.f_frsize, Headroom::kUnknown));
  return room;
}

}  // namespace tdscope
