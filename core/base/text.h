#pragma once
#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>
#include <vector>

namespace tdscope {

/// "1,234,567", whatever the locale.
[[nodiscard]] std::string formatCount(std::int64_t count);
/// "1 leaf", "2 leaves".
[[nodiscard]] std::string formatCount(std::int64_t count, std::string_view one, std::string_view many);
/// "512 B", "1.50 GiB".
[[nodiscard]] std::string formatBytes(std::int64_t bytes);
/// How long ago a time in seconds after 1970 was: "40 seconds", "3 hours".
[[nodiscard]] std::string formatAge(std::int64_t time);
/// The date and time now, where the user is, for fmt to format.
[[nodiscard]] std::tm localTime();

/// Of the ASCII letters alone, whatever the locale.
[[nodiscard]] std::string lowerCased(std::string_view text);
[[nodiscard]] std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// The first few, for a message: "a, b, c and 12 more".
[[nodiscard]] std::string joinSome(const std::vector<std::string>& parts);
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
[[nodiscard]] std::string_view trim(std::string_view text);
/// Less a leading "torch.", "np." or "numpy.", which Python users type before a dtype or a function.
[[nodiscard]] std::string_view withoutPythonModule(std::string_view name);
/// A whole decimal number with an optional sign. Throws Error, calling the text `what`, for anything else.
[[nodiscard]] std::int64_t parseInteger(std::string_view text, std::string_view what);

/// Alphabetical order, but for runs of digits, which go by their value: "layer9" is before "layer10".
[[nodiscard]] bool isBeforeByNumbers(std::string_view a, std::string_view b);

/// True if every byte is a letter, digit, sign or space of ASCII.
[[nodiscard]] bool isPlainAscii(std::string_view text);
[[nodiscard]] bool isUtf8(std::string_view text);
[[nodiscard]] std::int64_t countCharacters(std::string_view utf8);
/// One harmless line: control characters, direction overrides and bytes that are not UTF-8 become backslash escapes.
[[nodiscard]] std::string printable(std::string_view text);
/// The same of its first bytes, with an ellipsis if there are more.
[[nodiscard]] std::string printableUpTo(std::string_view text, std::size_t longest);
/// As printable(), but the lines stay apart.
[[nodiscard]] std::string printableLines(std::string_view text);

/// One printable field of a CSV file, which no spreadsheet takes for a formula.
[[nodiscard]] std::string csvField(std::string_view text, char separator = ',');
/// Printable text for an HTML element or a quoted attribute.
[[nodiscard]] std::string htmlEscaped(std::string_view text);
/// One word for a POSIX shell.
[[nodiscard]] std::string shellQuoted(std::string_view text);
/// A Python string literal. Bytes that are not UTF-8 are spelled as Python spells them in file names.
[[nodiscard]] std::string pythonQuoted(std::string_view text);

}  // namespace tdscope
