#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "core/tensor/sources/source.h"

namespace tdscope {

// libzip does not tell where a member's bytes are, which mapping them needs, so the directory is read here.

inline constexpr std::uint32_t kZipLocalMagic = 0x04034B50;
inline constexpr std::uint32_t kZipCentralMagic = 0x02014B50;
inline constexpr std::uint32_t kZipEndMagic = 0x06054B50;
inline constexpr std::uint32_t kZip64EndMagic = 0x06064B50;
inline constexpr std::uint32_t kZip64LocatorMagic = 0x07064B50;
inline constexpr std::uint32_t kZipSeeExtra = 0xFFFFFFFF;  // the real value is in the zip64 extra field
inline constexpr std::uint16_t kZip64ExtraId = 1;
inline constexpr std::int64_t kZipLocalHeaderBytes = 30;

struct ZipMember {
  std::string name;
  std::uint16_t flags = 0;
  std::uint16_t method = 0;
  std::uint32_t crc = 0;
  std::int64_t packedBytes = 0;
  std::int64_t byteSize = 0;
  std::int64_t headerOffset = 0;
};

struct ZipDirectory {
  std::vector<ZipMember> members;
  bool recovered = false;  ///< The directory was lost, so the members were found by walking from the start.
};

/// Throws Error if not one member can be found.
[[nodiscard]] ZipDirectory readZipDirectory(const SourcePtr& archive);

/// A member's content: mapped if it is stored and the archive is, else streamed. `label` names it in errors.
[[nodiscard]] SourcePtr openZipMember(const SourcePtr& archive, const ZipMember& member, const std::string& label);

}  // namespace tdscope
