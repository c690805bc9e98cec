#include "core/expression/text_terms.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

template <typename Stored, typename OfRow>
Term ofEachText(const Term& rows, DType dtype, const OfRow& ofRow) {
  std::vector<Stored> results(static_cast<std::size_t>(rows.values.elementCount()));
  for (std::size_t row = 0; row < results.size(); ++row) results[row] = ofRow(static_cast<std::int64_t>(row));
  return {{.values = Tensor::copyOf(std::as_bytes(std::span(results)), dtype, rows.values.shape()),
           .batchRank = rows.batchRank,
           .origin = rows.origin}};
}

template <typename Test>
Term ofTextPairs(const Term& a, const Term& b, const Test& test) {
  if (!a.text || !b.text) throw Error(ErrorKind::Argument, "both sides must be text");
  std::string left;
  std::string right;
  return ofEachText<std::uint8_t>(a.batchRank > 0 ? a : b, DType::Bool, [&](std::int64_t row) {
    return test(a.text->at(row).text(left), b.text->at(row).text(right));
  });
}

}  // namespace

Term termOfText(std::string text) {
  const auto json = std::make_shared<const Json>(std::move(text));
  return {{.values = Tensor::meta(DType::Bool, {}),
           .text = std::make_shared<const TextRows>(TextRows{{json.get()}, {json}})}};
}

Term textEquals(const Term& a, const Term& b) { return ofTextPairs(a, b, std::equal_to<>()); }

Term textContains(const Term& text, const Term& part) {
  return ofTextPairs(text, part, [](const std::string& whole, const std::string& sought) {
    return whole.find(sought) != std::string::npos;
  });
}

Term textIsAmong(const Term& text, std::vector<std::string> choices) {
  std::ranges::sort(choices);
  std::string room;
  return ofEachText<std::uint8_t>(text, DType::Bool, [&](std::int64_t row) {
    return std::ranges::binary_search(choices, text.text->at(row).text(room));
  });
}

Term textLength(const Term& text) {
  std::string room;
  return ofEachText<std::int64_t>(text, DType::Int64, [&](std::int64_t row) {
    const Json& item = text.text->at(row);
    return item.as<Json::Array>() != nullptr ? std::ssize(*item.as<Json::Array>()) : countCharacters(item.text(room));
  });
}

}  // namespace tdscope
