#include "core/scan/sealed_file.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/serial/stable_hash.h"

namespace tdscope {

void makePrivateFolders(const std::string& path) {
  if (fileStatus(path)) return;
  makePrivateFolders(parentPath(path));
  if (::mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw systemError(errno, "be made", path);
}

void writeSealed(const std::string& path, std::string_view content) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  const std::size_t length = ZSTD_compress2(context.get(), frame.data(), frame.size(), content.data(), content.size());
  if (ZSTD_isError(length) != 0) throw std::bad_alloc();
  frame.resize(length);

  makePrivateFolders(parentPath(path));
  // Not flushed: what a power cut tears fails its checksum.
  const std::string staged = fmt::format("{}.{:08x}.new", path, std::random_device()());
  try {
    writeNewFile(staged, frame);
    if (std::rename(staged.c_str(), path.c_str()) != 0) throw systemError(errno, "be written", path);
  } catch (const Error&) {
    ::unlink(staged.c_str());
    throw;
  }
}

std::optional<std::string> readSealed(const std::string& path) {
  std::string frame;
  try {
    if (!fileStatus(path)) return std::nullopt;
    frame = File::openToRead(path).readAll();
  } catch (const Error&) {
    return std::nullopt;
  }
  // As a stream, since a damaged header may claim any size.
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  std::string content;
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  for (ZSTD_outBuffer out{}; out.pos == out.size;) {
    content.resize(std::max(4 * frame.size(), 2 * content.size()) + 1);
    out = {content.data(), content.size(), out.pos};
    const std::size_t left = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(left) != 0) break;
    if (left > 0) continue;
    content.resize(out.pos);
    return content;
  }
  return std::nullopt;
}

std::string digestOf(std::string_view bytes) {
  return fmt::format("{:016x}", stableHash(std::as_bytes(std::span(bytes))));
}

}  // namespace tdscope
