#include "ui/views/tokens/read_sequence.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

DecodedTokens decodeWhereTokenizerIs(const OpenDataset& dataset, Service& local, const std::string& tokenizer,
                                     const std::vector<std::int64_t>& ids, const Job& job) {
  const std::string path = withHomeExpanded(tokenizer);
  const auto address = fileStatus(path) ? std::nullopt : parseAddress(tokenizer);
  if (!address) return local.ask(DecodeRequest{path, ids}, job);
  if (!dataset.isRemote() || dataset.service()->remote()->host != address->host)
    throw Error(ErrorKind::Argument, "a tokenizer must be on this machine, or on the dataset's", tokenizer);
  return dataset.service()->ask(DecodeRequest{address->path, ids}, job);
}

}  // namespace

ReadSequence::ReadSequence(const OpenDataset& dataset, Service& local, TokensRequest asked,
                           const std::string& tokenizer, const Job& job)
    : request(std::move(asked)), row(dataset.ask(request, job)) {
  row.shown.resize(request.shown.size());
  try {
    if (!tokenizer.empty()) decoded = decodeWhereTokenizerIs(dataset, local, tokenizer, row.ids, job);
    tokenizerProblem = decoded.describeUnknown();
  } catch (const Error& error) {
    tokenizerProblem = error.what();
  }
  for (std::size_t token = 0; token < row.ids.size(); ++token) {
    const double value = row.shown[kColour].at(static_cast<std::int64_t>(token)).value_or(NAN);
    if (std::isfinite(value) && !isMasked(token))
      range = range.value_or(ValueRange{value, value}).joined({value, value});
  }
}

/// The further from zero, the stronger: warm above it, and cool below.
QColor ReadSequence::shadeOf(double value) const {
  if (!std::isfinite(value)) return withAlpha(QColor(0xEF, 0x44, 0x44), 0.3F);
  if (!range) return {};
  const double low = std::abs(range->low);
  const double high = std::abs(range->high);
  const ValueRange magnitudes{range->holds(0) ? 0 : std::min(low, high), std::max(low, high)};
  const auto strength = static_cast<float>(magnitudes.shareOf(std::abs(value), 0));
  return withAlpha(value < 0 ? QColor(0x3B, 0x82, 0xF6) : QColor(0xF9, 0x73, 0x16), 0.08F + 0.72F * strength);
}

std::vector<TokenFlow::Token> ReadSequence::flowTokens() const {
  std::vector<TokenFlow::Token> tokens(row.ids.size());
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    TokenFlow::Token& token = tokens[i];
    const auto value = row.shown[kColour].at(static_cast<std::int64_t>(i));
    token.isDimmed = isMasked(i);
    if (value && !token.isDimmed) token.shade = shadeOf(*value);
    token.isFaulty = value && !token.isDimmed && !std::isfinite(*value);
    if (i >= decoded.tokens.size()) {
      token.text = " " + QString::number(row.ids[i]) + " ";
    } else if (!decoded.tokens[i].isKnown) {
      token.text = QStringLiteral("⟨%1?⟩").arg(row.ids[i]);
      token.isFaulty = true;
    } else {
      token.text = QString::fromStdString(printableLines(decoded.tokens[i].text));
      token.endsLine = token.text.contains('\n');
      token.text.replace('\n', QChar(0x21B5));
    }
  }
  return tokens;
}

QString ReadSequence::describeToken(std::size_t token) const {
  const auto place = static_cast<std::int64_t>(token);
  QStringList parts{TokenFlow::tr("Token %1, id %2").arg(countText(row.firstPosition + place)).arg(row.ids[token])};
  if (token < decoded.tokens.size()) {
    parts[0] += decoded.tokens[token].isKnown ? " “" + shown(decoded.tokens[token].text) + "”"
                                              : TokenFlow::tr(", not in the vocabulary");
  }
  for (std::size_t i = 0; i < row.shown.size(); ++i) {
    if (const auto value = row.shown[i].at(place)) parts << shown(request.shown[i]) + " = " + numberText(*value, 5);
  }
  parts.removeDuplicates();
  return parts.join('\n');
}

QString ReadSequence::describe() const {
  QStringList problems;
  if (!tokenizerProblem.empty()) problems << sentence(shown(tokenizerProblem));
  for (const auto& [place, title] :
       {std::pair{kColour, TokenFlow::tr("Colour: %1")}, {kMask, TokenFlow::tr("Mask: %1")}}) {
    if (!request.shown[place].empty() && !row.shown[place].problem.empty())
      problems << title.arg(shown(row.shown[place].problem));
  }
  if (!problems.empty()) return problems.join("  ");
  QString text =
      row.length > std::ssize(row.ids)
          ? TokenFlow::tr("The first %1 of %2 tokens.").arg(countText(std::ssize(row.ids)), countText(row.length))
          : shown(formatCount(row.length, "token", "tokens")) + ".";
  if (range)
    text += TokenFlow::tr(" Colours run from %1 to %2.").arg(numberText(range->low, 4), numberText(range->high, 4));
  return decoded.tokens.empty() && !row.ids.empty() ? text + TokenFlow::tr(" Choose a tokenizer.json to read them.")
                                                    : text;
}

std::optional<std::size_t> ReadSequence::tokenOfElement(std::int64_t element) const {
  const TokenValues& colour = row.shown[kColour];
  if (colour.values.empty() || element < 0) return std::nullopt;
  // A row may have several sequences, end to end.
  const std::int64_t length =
      row.length > std::ssize(row.ids) ? kMaxTensorBytes : colour.skipped + std::ssize(colour.values);
  const std::int64_t own = element % length - colour.skipped;
  return own >= 0 && own < std::ssize(colour.values) ? std::optional(static_cast<std::size_t>(colour.first + own))
                                                     : std::nullopt;
}

ReadSequence ReadSequence::withUsefulValues() const {
  ReadSequence kept = *this;
  kept.request.shown.clear();
  kept.row.shown.clear();
  for (std::size_t i = 0; i < row.shown.size(); ++i) {
    if (row.shown[i].values.empty() || std::ranges::count(kept.request.shown, request.shown[i]) > 0) continue;
    kept.request.shown.push_back(request.shown[i]);
    kept.row.shown.push_back(row.shown[i]);
  }
  return kept;
}

}  // namespace tdscope::ui
