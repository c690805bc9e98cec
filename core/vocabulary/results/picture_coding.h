#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

namespace tdscope {

enum class PictureCoding : std::uint8_t { Jpeg, Png };

inline constexpr std::int64_t kPictureMagicBytes = 8;

/// What a file that starts with these bytes is; empty if it is no picture.
[[nodiscard]] inline std::optional<PictureCoding> pictureCodingOf(std::string_view head) {
  if (head.starts_with("\x89PNG\r\n\x1a\n")) return PictureCoding::Png;
  // The marker after the first is of a segment that may come first: an application's, a table, or a comment.
  const unsigned marker = head.size() > 3 ? static_cast<unsigned char>(head[3]) : 0U;
  const bool mayComeFirst = (marker & 0xF0U) == 0xE0 || marker == 0xDB || marker == 0xC4 || marker == 0xFE;
  return head.starts_with("\xFF\xD8\xFF") && mayComeFirst ? std::optional(PictureCoding::Jpeg) : std::nullopt;
}

}  // namespace tdscope
