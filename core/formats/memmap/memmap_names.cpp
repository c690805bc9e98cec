#include "core/formats/memmap/memmap_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace tdscope {

std::string encodeKey(std::string_view key) {
  if (key.empty()) return "%";
  const bool dotsOnly = key == "." || key == "..";
  constexpr std::string_view kReserved = "/<>:\"|?*\\ %\x7F";
  std::string name;
  for (const char c : key) {
    const auto byte = static_cast<unsigned char>(c);
    if (dotsOnly || byte < ' ' || kReserved.find(c) != std::string_view::npos) {
      name += fmt::format("%{:02X}", byte);
    } else {
      name += c;
    }
  }
  return name;
}

bool isSafeFileName(std::string_view key) { return !key.empty() && key != "." && key != ".." && isSafeFileStem(key); }

bool isSafeFileStem(std::string_view key) {
  return key.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
}

bool isAcceptedRaw(std::string_view key, bool isFolder) {
  // It refuses what would leave the folder on Windows: a backslash, or one letter and a colon.
  const std::string_view beforeColon = key.substr(0, key.find(':'));
  const auto characters = std::ranges::count_if(beforeColon, [](char byte) { return (byte & 0xC0) != 0x80; });
  const bool namesDrive = beforeColon != key && characters == 1 && static_cast<unsigned char>(key.front()) >= 'A';
  return (isFolder ? isSafeFileName(key) : isSafeFileStem(key)) && !namesDrive &&
         key.find('\\') == std::string_view::npos;
}

std::string_view classPath(std::string_view typeText) {
  const std::size_t open = typeText.find('\'');
  const std::size_t close = typeText.rfind('\'');
  return open < close ? typeText.substr(open + 1, close - open - 1) : typeText;
}

std::string_view shortClassName(std::string_view path) { return path.substr(path.rfind('.') + 1); }

std::string_view tensordictClassName(std::string_view path) {
  path = path.substr(0, path.find('['));
  return path.starts_with("tensordict.") || path.find('.') == std::string_view::npos ? shortClassName(path) : "";
}

}  // namespace tdscope
