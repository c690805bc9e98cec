#include "core/dict/node_text.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace tdscope {
namespace {

constexpr std::int64_t kMostLines = 10'000;
constexpr std::size_t kLongestLine = 2000;

std::string valueText(const Json& json) {
  std::string buffer;
  return json.text(buffer);
}

template <typename Line>
std::string numberedLines(std::int64_t count, const Line& line) {
  std::string text;
  for (std::int64_t i = 0; i < std::min(count, kMostLines); ++i)
    text += fmt::format("{}: {}\n", i, printableUpTo(line(i), kLongestLine));
  if (count > kMostLines)
    text += fmt::format("… and {} more; use an index to see them\n", formatCount(count - kMostLines));
  return text;
}

}  // namespace

std::string oneLineText(const Node& node) {
  constexpr std::size_t kLongestValue = 100;
  if (const auto* value = node.as<Value>()) return printableUpTo(valueText(*value->json), kLongestValue);
  if (const auto* opaque = node.as<Opaque>()) return printable(opaque->description);
  const auto* damaged = node.as<Damaged>();
  return damaged != nullptr ? printable(damaged->error) : "";
}

std::string textUpTo(const Node& node, std::size_t longest) {
  if (node.as<Value>() == nullptr) return oneLineText(node);
  const std::string whole = valueText(*node.as<Value>()->json);
  std::vector<std::string> lines;
  for (const std::string_view line : split(std::string_view(whole).substr(0, longest + 4), '\n')) {
    lines.push_back(printableUpTo(line, longest));
    if (line.size() > longest) break;
    longest -= std::min(longest, line.size() + 1);
  }
  return join(lines, "\n");
}

std::string oneLineText(const Json& item) { return printableUpTo(valueText(item), kLongestLine); }

std::string fullText(const Node& node) {
  if (const auto* value = node.as<Value>()) {
    if (const auto* rows = value->json->as<Json::Array>(); rows != nullptr && value->role == DataRole::PerRow) {
      return numberedLines(std::ssize(*rows),
                           [&](std::int64_t i) { return valueText((*rows)[static_cast<std::size_t>(i)]); });
    }
    const std::string whole = valueText(*value->json);
    std::string text;
    for (const std::string_view line : split(std::string_view(whole).substr(0, kMiB), '\n'))
      text += printable(line) + "\n";
    return std::ssize(whole) > kMiB ? text + "…\n" : text;
  }
  if (const auto* jagged = node.as<Jagged>()) {
    return numberedLines(jagged->count(), [&](std::int64_t i) { return "shape " + formatShape(jagged->shapeOf(i)); });
  }
  if (const Tensor* values = node.values()) {
    return values->elementCount() == 0
               ? "There are no values here: the tensor or the slice is empty, or no row is filled yet.\n"
               : "This tensor is on the meta device: it has a shape and a dtype, but no values.\n";
  }
  if (const auto* opaque = node.as<Opaque>(); opaque != nullptr && opaque->state)
    return oneLineText(node) + ", saved with this state:\n" + fullText(Value(*opaque->state));
  return oneLineText(node) +
         (node.as<Opaque>() != nullptr ? "\ntdscope cannot show this, and never executes a pickle.\n" : "\n");
}

std::string_view typeText(const Node& node) {
  return node.values() != nullptr ? dtypeName(node.values()->dtype()) : kindName(node.kind());
}

std::string shapeText(const Node& node) {
  const auto shape = node.shape();
  const auto* jagged = node.as<Jagged>();
  return shape ? formatShape(*shape, jagged != nullptr ? jagged->componentRank() : 0) : "";
}

}  // namespace tdscope
