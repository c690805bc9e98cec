#include "core/io/zip/zip_directory.h"

#include "core/base/text.h"
#include "core/io/byte_cursor.h"
#include "core/io/codecs/decompressed_source.h"
#include "core/io/file_tree.h"
#include "core/tensor/sources/source_views.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {
namespace {

constexpr std::uint16_t kEncryptedFlag = 1;
constexpr std::uint16_t kSizesFollowFlag = 8;

void applyZip64Extra(std::string_view extra, ZipMember& member) {
  for (ByteCursor fields(extra, "a zip extra field"); fields.rest().size() >= 4;) {
    const auto id = fields.number<std::uint16_t>();
    const auto length = fields.number<std::uint16_t>();
    ByteCursor field(fields.take(std::min<std::size_t>(length, fields.rest().size())), "a zip64 extra field");
    for (std::int64_t* value : {&member.byteSize, &member.packedBytes, &member.headerOffset}) {
      if (id == kZip64ExtraId && *value == kZipSeeExtra) *value = field.number<std::int64_t>();
    }
  }
}

/// The fields that local and central headers share. Returns the lengths of the name and the extra field.
std::pair<std::uint16_t, std::uint16_t> readSharedFields(ByteCursor& header, ZipMember& member) {
  header.take(2);  // version needed
  member.flags = header.number<std::uint16_t>();
  member.method = header.number<std::uint16_t>();
  header.take(4);  // time
  member.crc = header.number<std::uint32_t>();
  member.packedBytes = header.number<std::uint32_t>();
  member.byteSize = header.number<std::uint32_t>();
  const auto nameBytes = header.number<std::uint16_t>();
  return {nameBytes, header.number<std::uint16_t>()};
}

/// The member as its local header has it, and where its data starts.
std::pair<ZipMember, std::int64_t> readLocalHeader(const SourcePtr& archive, std::int64_t offset) {
  const std::string fixed = readBytes(archive, offset, kZipLocalHeaderBytes);
  ByteCursor header(fixed, "a zip header");
  if (header.number<std::uint32_t>() != kZipLocalMagic)
    throw Error(ErrorKind::Format,
                "there is no member at offset " + formatCount(offset) + ", where the directory puts it");
  ZipMember member;
  const auto [nameBytes, extraBytes] = readSharedFields(header, member);
  const std::string variable = readBytes(archive, offset + kZipLocalHeaderBytes, nameBytes + extraBytes);
  member.name = variable.substr(0, nameBytes);
  applyZip64Extra(std::string_view(variable).substr(nameBytes), member);
  member.headerOffset = offset;
  return {member, offset + kZipLocalHeaderBytes + nameBytes + extraBytes};
}

/// The offset and size of the central directory.
std::pair<std::int64_t, std::int64_t> findDirectory(const SourcePtr& archive) {
  constexpr std::int64_t kEndBytes = 22;
  constexpr std::size_t kLocatorBytes = 20;
  constexpr std::int64_t kZip64EndBytes = 56;
  const std::int64_t tailBytes = std::min(archive->byteSize(), 64 * kKiB + 2 * kEndBytes);
  const std::string tail = readBytes(archive, archive->byteSize() - tailBytes, tailBytes);
  const std::size_t at = tailBytes < kEndBytes ? std::string::npos : tail.rfind("PK\x05\x06", tail.size() - kEndBytes);
  if (at == std::string::npos)
    throw Error(ErrorKind::Format, "the archive is truncated: the directory at its end is missing");

  ByteCursor locator(std::string_view(tail).substr(at < kLocatorBytes ? at : at - kLocatorBytes),
                     "the end of the archive");
  if (locator.number<std::uint32_t>() == kZip64LocatorMagic) {
    locator.take(4);  // disk
    const std::string record = readBytes(archive, locator.number<std::int64_t>(), kZip64EndBytes);
    ByteCursor end(record, "the end of the archive");
    if (end.number<std::uint32_t>() != kZip64EndMagic)
      throw Error(ErrorKind::Format, "the archive's zip64 end record is missing");
    end.take(36);  // record size, versions, disks and counts
    const auto size = end.number<std::int64_t>();
    return {end.number<std::int64_t>(), size};
  }
  ByteCursor end(std::string_view(tail).substr(at + 12), "the end of the archive");  // past the magic, disks and counts
  const auto size = end.number<std::uint32_t>();
  return {end.number<std::uint32_t>(), size};
}

std::vector<ZipMember> readCentralDirectory(const SourcePtr& archive) {
  const auto [offset, size] = findDirectory(archive);
  if (size > kMaxMetadataBytes)
    throw Error(ErrorKind::Refused, "the zip directory is past the limit of " + formatBytes(kMaxMetadataBytes));
  const std::string bytes = readBytes(archive, offset, size);
  std::vector<ZipMember> members;
  for (ByteCursor directory(bytes, "the zip directory"); !directory.rest().empty();) {
    if (directory.number<std::uint32_t>() != kZipCentralMagic)
      throw Error(ErrorKind::Format, "the zip directory is corrupt");
    directory.take(2);  // version made by
    ZipMember& member = members.emplace_back();
    const auto [nameBytes, extraBytes] = readSharedFields(directory, member);
    const auto commentBytes = directory.number<std::uint16_t>();
    directory.take(8);  // disk and attributes
    member.headerOffset = directory.number<std::uint32_t>();
    member.name = directory.take(nameBytes);
    applyZip64Extra(directory.take(extraBytes), member);
    directory.take(commentBytes);
  }
  return members;
}

/// Each local header says how far it is to the next, unless its writer put the sizes after the data.
std::vector<ZipMember> walkLocalHeaders(const SourcePtr& archive) {
  constexpr std::size_t kMostRecovered = 1'000'000;
  std::vector<ZipMember> members;
  try {
    for (std::int64_t offset = 0; offset < archive->byteSize() && members.size() < kMostRecovered;) {
      auto [member, dataOffset] = readLocalHeader(archive, offset);
      if ((member.flags & kSizesFollowFlag) != 0 || member.packedBytes < 0) break;
      offset = saturatingAdd(dataOffset, member.packedBytes);
      members.push_back(std::move(member));
    }
  } catch (const Error&) {
    return members;  // this is where the damage starts
  }
  return members;
}

Compression compressionOf(std::uint16_t method) {
  enum ZipMethod : std::uint8_t { kDeflate = 8, kBzip2 = 12, kLzma = 14 };
  if (method == kDeflate) return Compression::Deflate;
  if (method == kBzip2) return Compression::Bzip2;
  if (method == kLzma) return Compression::ZipLzma;
  // The others that the zip specification assigns, from Shrink to AES.
  const bool isAssigned =
      (method >= 1 && method <= 10) || (method >= 16 && method <= 20) || (method >= 93 && method <= 99);
  throw Error(isAssigned ? ErrorKind::Unsupported : ErrorKind::Format,
              "is compressed with zip method " + std::to_string(method) + "; only deflate, bzip2 and LZMA can be read");
}

}  // namespace

ZipDirectory readZipDirectory(const SourcePtr& archive) {
  try {
    return {readCentralDirectory(archive)};
  } catch (const Error& error) {
    std::vector<ZipMember> members =
        error.kind() == ErrorKind::Format ? walkLocalHeaders(archive) : std::vector<ZipMember>();
    if (members.empty()) throw;
    return {std::move(members), true};
  }
}

SourcePtr openZipMember(const SourcePtr& archive, const ZipMember& member, const std::string& label) {
  try {
    if ((member.flags & kEncryptedFlag) != 0) throw Error(ErrorKind::Unsupported, "is encrypted");
    SourcePtr packed = sliceSource(archive, readLocalHeader(archive, member.headerOffset).second, member.packedBytes);
    // Checking a stored member's CRC would read it all, so that is left to those who do so anyway.
    if (member.method == 0) return packed;
    return decompressedSource(
        {std::move(packed), compressionOf(member.method), label, "compressed in the archive", member.crc},
        member.byteSize);
  } catch (const Error& error) {
    throw error.inFile(label);
  }
}

}  // namespace tdscope
