#pragma once
#include <string>
#include <string_view>

namespace tdscope {

// The names that tensordict gives to the files and classes of a memmap folder.

inline constexpr const char* kMetaFile = "meta.json";
inline constexpr const char* kLegacyMetaFile = "meta.pt";
inline constexpr const char* kLeafSuffix = ".memmap";
inline constexpr const char* kShapesSuffix = ".shape.memmap";
inline constexpr const char* kClassFolder = "_tensordict";
inline constexpr const char* kPickledFieldsFile = "other.pickle";
inline constexpr const char* kPickledRowsFile = "pickle.pkl";

/// The percent-encoded form that recent releases use for a key.
[[nodiscard]] std::string encodeKey(std::string_view key);
/// True if the key, taken as it is, names something inside its folder.
[[nodiscard]] bool isSafeFileName(std::string_view key);
/// The same for the stem of a leaf's file, which may be empty or dots.
[[nodiscard]] bool isSafeFileStem(std::string_view key);
/// True if tensordict 0.14 finds the entry under its key as it is. That is the only name under which 0.12 does.
[[nodiscard]] bool isAcceptedRaw(std::string_view key, bool isFolder);
/// "module.Name" from "<class 'module.Name'>".
[[nodiscard]] std::string_view classPath(std::string_view typeText);
/// "Name" from "module.Name".
[[nodiscard]] std::string_view shortClassName(std::string_view path);
/// The same, less any type argument, for one of tensordict's own classes. Empty for a user's, whatever it is called.
[[nodiscard]] std::string_view tensordictClassName(std::string_view path);

}  // namespace tdscope
