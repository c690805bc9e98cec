// Boost.Iostreams maps only by name and keeps a descriptor open, so these call mmap themselves.

#include "core/container/writable_mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/platform/files.h"

namespace tdscope {
namespace {

class WritableMapping final : public Source {
 public:
  WritableMapping(File file, std::int64_t byteSize, Storage storage) : Source(byteSize), m_storage(std::move(storage)) {
    m_pages = ::mmap(nullptr, length(), PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
    if (m_pages == MAP_FAILED) throw systemError(errno, "be mapped", file.path());
    reside(static_cast<std::byte*>(m_pages), Access::Writable);
    if (m_storage.kind == StorageKind::Shared) m_file = std::move(file);  // its name is that of the descriptor
  }
  ~WritableMapping() override { ::munmap(m_pages, length()); }

  [[nodiscard]] Storage storage() const override { return m_storage; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<AddressLease>(memory()); }

 private:
  [[nodiscard]] std::size_t length() const { return static_cast<std::size_t>(std::max<std::int64_t>(byteSize(), 1)); }

  Storage m_storage;
  std::optional<File> m_file;
  void* m_pages = nullptr;
};

Tensor mapReserved(File file, DType dtype, const Shape& shape, Storage storage) {
  const std::int64_t byteSize = checkedByteSize(shape, itemBytes(dtype));
  if (byteSize > 0) file.reserve(byteSize);
  return {std::make_shared<WritableMapping>(std::move(file), byteSize, std::move(storage)), dtype, shape};
}

}  // namespace

Tensor mapNewFile(const std::string& path, DType dtype, const Shape& shape) {
  (void)File::create(path);
  try {
    return mapReserved(File::openToChange(path), dtype, shape,
                       {.kind = StorageKind::Mapped, .file = resolvedPath(path)});
  } catch (const Error&) {
    ::unlink(path.c_str());
    throw;
  }
}

Tensor mapTemporaryFile(DType dtype, const Shape& shape, const std::string& folder) {
  const char* usual = std::getenv("TMPDIR");
  std::string place = folder;
  if (place.empty()) place = usual != nullptr ? usual : "/tmp";
  return mapReserved(File::createUnnamed(place), dtype, shape, {.kind = StorageKind::Mapped});
}

Tensor sharedTensor(DType dtype, const Shape& shape) {
  File file = File::createInMemory();
  Storage storage{.kind = StorageKind::Shared,
                  .file = platform::pathOfDescriptorForOthers(file.descriptor()),
                  .note = "in shared memory"};
  return mapReserved(std::move(file), dtype, shape, std::move(storage));
}

Tensor mapFileForWriting(const std::string& path, DType dtype, const Shape& shape) {
  File file = File::openToChange(path);
  const std::int64_t byteSize = file.status().byteSize;
  Storage storage{.kind = StorageKind::Mapped, .file = resolvedPath(path)};
  return {std::make_shared<WritableMapping>(std::move(file), byteSize, std::move(storage)), dtype, shape};
}

}  // namespace tdscope
