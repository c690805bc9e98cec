#include "core/formats/memmap/tdz_writer.h"

#include "core/base/output_file.h"
#include "core/formats/memmap/memmap_writer.h"
#include "core/io/byte_cursor.h"
#include "core/io/file_tree.h"
#include "core/io/zip/zip_crc.h"
#include "core/io/zip/zip_directory.h"
#include "core/tensor/file_filler.h"

namespace tdscope {
namespace {

constexpr std::uint16_t kZip64Version = 45;
constexpr std::uint16_t kUtf8NamesFlag = 0x800;
constexpr std::uint32_t kEarliestZipTime = 0x00210000;  // so that equal data gives equal archives
constexpr std::uint16_t kPaddingExtraId = 0x6474;
constexpr std::int64_t kMemberAlignment = 64;

std::uint32_t copyWithCrc(const Tensor& content, const File& file, std::int64_t byteOffset, const Job& job) {
  const BlockReader reader({content}, kMostPartsOfOutput);
  std::vector<RunningCrc> parts(reader.partCount());
  const auto observe = [&](std::size_t part, const Block& block) {
    const std::int64_t length = block.count() * itemBytes(content.dtype());
    if (block.isHole()) return parts[part].merge(RunningCrc::ofZeros(length));
    parts[part].add({block.data[0], static_cast<std::size_t>(length)});
  };
  fillFile(file, byteOffset, content.dtype(), reader, observe, job);
  RunningCrc whole;
  for (const RunningCrc& part : parts) whole.merge(part);
  return whole.value;
}

template <typename... Fields>
std::string packFields(Fields... fields) {
  std::string bytes;
  (appendNumber(bytes, fields), ...);
  return bytes;
}

std::string sharedFields(const ZipMember& member, const std::string& extra) {
  return packFields(kZip64Version, kUtf8NamesFlag, member.method, kEarliestZipTime, member.crc, kZipSeeExtra,
                    kZipSeeExtra, static_cast<std::uint16_t>(member.name.size()),
                    static_cast<std::uint16_t>(extra.size()));
}

std::string localHeader(const ZipMember& member) {
  const std::string sizes = packFields(kZip64ExtraId, std::uint16_t{16}, member.byteSize, member.byteSize);
  const std::int64_t unpadded =
      member.headerOffset + kZipLocalHeaderBytes + std::ssize(member.name) + std::ssize(sizes) + 4;
  const auto padding = static_cast<std::uint16_t>(ceilDiv(unpadded, kMemberAlignment) * kMemberAlignment - unpadded);
  const std::string extra = packFields(kPaddingExtraId, padding) + std::string(padding, '\0') + sizes;
  return packFields(kZipLocalMagic) + sharedFields(member, extra) + member.name + extra;
}

std::string centralHeader(const ZipMember& member) {
  constexpr std::uint16_t kMadeOnUnix = 0x300;
  constexpr std::uint32_t kReadableFile = 0100644U << 16U;
  const std::string extra =
      packFields(kZip64ExtraId, std::uint16_t{24}, member.byteSize, member.byteSize, member.headerOffset);
  return packFields(kZipCentralMagic, std::uint16_t{kMadeOnUnix | kZip64Version}) + sharedFields(member, extra) +
         packFields(std::uint16_t{0}, std::uint32_t{0}, kReadableFile, kZipSeeExtra) + member.name + extra;
}

std::string endRecords(std::int64_t count, std::int64_t directoryOffset, std::int64_t directoryBytes) {
  constexpr std::int64_t kRestOfRecordBytes = 44;
  return packFields(kZip64EndMagic, kRestOfRecordBytes, kZip64Version, kZip64Version, std::uint64_t{0}, count, count,
                    directoryBytes, directoryOffset) +
         packFields(kZip64LocatorMagic, std::uint32_t{0}, directoryOffset + directoryBytes, std::uint32_t{1}) +
         packFields(kZipEndMagic, std::uint32_t{0}, kZipSeeExtra, kZipSeeExtra, kZipSeeExtra, std::uint16_t{0});
}

Fitted fitTdz(const Content& content) {
  MemmapLayout layout = layOutMemmap(content.dict, content.rows, FileNames::Encoded);
  Fitted fitted{.dict = content.dict,
                .caveats = caveatsOfMemmap(layout, content.dict),
                .loading = "from tensordict import TensorDict\ndata = TensorDict.load_memmap(path)\n"};
  fitted.write = [laidOut = std::move(layout)](const std::string& path, const Job& job) {
    writeTdz(laidOut, path, job);
  };
  return fitted;
}

}  // namespace

const Writer kTdzWriter{{".tdz archive", {".tdz"}}, fitTdz, true};

void writeTdz(const MemmapLayout& layout, const std::string& path, const Job& job) {
  // Metadata goes first, so that an archive that is cut short still lists all it had.
  std::vector<std::pair<std::string, const LaidOutFile*>> files;
  double totalBytes = 0;
  for (const bool metadata : {true, false}) {
    for (const LaidOutFolder& folder : layout.folders) {
      for (const LaidOutFile& file : folder.files) {
        if (file.isMetadata != metadata) continue;
        files.emplace_back(joinPath(folder.path, file.name), &file);
        totalBytes += static_cast<double>(file.content.byteSize());
      }
    }
  }

  writeNewFile(path, [&](const File& archive) {
    std::string directory;
    std::int64_t offset = 0;
    for (const auto& [name, file] : files) {
      ZipMember member{.name = name, .byteSize = file->content.byteSize(), .headerOffset = offset};
      const std::int64_t dataOffset = offset + std::ssize(localHeader(member));
      member.crc =
          copyWithCrc(file->content, archive, dataOffset, job.part(static_cast<double>(member.byteSize), totalBytes));
      archive.writeAt(offset, localHeader(member));
      directory += centralHeader(member);
      offset = dataOffset + member.byteSize;
    }
    archive.writeAt(offset, directory + endRecords(std::ssize(files), offset, std::ssize(directory)));
  });
}

}  // namespace tdscope
