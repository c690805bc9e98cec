// From the loosest to the tightest: or, and, not, comparisons and in, |, ^, &, + -, * / // %, a sign or ~, **, an
// index.

#include "core/expression/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/typed_key.h"
#include "core/expression/functions.h"
#include "core/expression/operands.h"
#include "core/expression/text_terms.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

using Operators = std::initializer_list<std::pair<std::string_view, Binary>>;

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool isNameLetter(char letter) {
  const auto lower = static_cast<char>(letter | 0x20);
  return (lower >= 'a' && lower <= 'z') || isDigit(letter) || letter == '_' || letter == '.' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, std::size_t start, const TensorDict& dict, StepOrderOf stepOrder,
                   ChosenRows chosen = {})
      : m_text(text),
        m_at(start),
        m_root(dict),
        m_batchSize(dict.batchSize()),
        m_stepOrder(std::move(stepOrder)),
        m_chosenRows(std::move(chosen)) {}

  Evaluated parseAll(bool mayBeText = false) {
    try {
      const std::size_t start = skipSpace();
      const Term term = parseOr();
      if (m_blamed = skipSpace(); m_at < m_text.size()) fail("an operator is expected here");
      m_blamed = start;
      if (!mayBeText) term.requireNumbers();
      return static_cast<const Evaluated&>(term);
    } catch (const Error& error) {
      const std::int64_t column = countCharacters(m_text.substr(0, m_blamed)) + 1;
      const bool isAtLoneEquals = skipSpace() < m_text.size() && peek() == '=' && peek(1) != '=';
      throw Error(error.kind(),
                  fmt::format("column {}: {}{}", column, error.what(), isAtLoneEquals ? "; to compare, write ==" : ""));
    }
  }

  Evaluated parseByEpisode(const EpisodeFolds& folds) {
    m_folds = &folds;
    const Evaluated byStep = parseAll();
    if (byStep.batchRank == 0) fail("the expression does not vary by step");
    if (m_usesSteps) return folds.fold({}, byStep);
    // Nothing is read again, and the arithmetic is done once for each episode, not for each step.
    m_at = m_terms = 0;
    m_isByEpisode = true;
    const Evaluated byEpisode = parseAll();
    if (byEpisode.values.rank() != 1) fail("a column needs one value for each episode");
    return byEpisode;
  }

 private:
  [[noreturn]] static void fail(const std::string& cause) { throw Error(ErrorKind::Argument, cause); }

  std::size_t skipSpace() { return m_at = std::min(m_text.find_first_not_of(" \t\r\n", m_at), m_text.size()); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return m_at + ahead < m_text.size() ? m_text[m_at + ahead] : '\0';
  }

  void countTerms(std::size_t more) {
    m_terms += more;
    if (m_terms > kMostExpressionTerms)
      throw Error(ErrorKind::Refused,
                  "past the limit of " + formatCount(kMostExpressionTerms) + " operators and brackets");
  }

  bool take(std::string_view token) {
    m_blamed = skipSpace();
    const bool runsOn = isNameLetter(token.back()) && (isNameLetter(peek(token.size())) || peek(token.size()) == '/');
    if (!m_text.substr(m_at).starts_with(token) || runsOn) return false;
    // Every level of nesting takes a token, so this bounds the depth too.
    if (token != ")" && token != ",") countTerms(1);
    m_at += token.size();
    return true;
  }

  std::optional<Binary> takeAny(Operators operators) {
    const auto* found = std::ranges::find_if(operators, [&](const auto& each) { return take(each.first); });
    return found != operators.end() ? std::optional(found->second) : std::nullopt;
  }

  Term combineAt(std::size_t place, Binary operation, const Term& a, const Term& b) {
    m_blamed = place;
    return combine(operation, a, b);
  }

  // Each bracket recurses through every level below, and a Term is large. So a level only parses its first operand, and
  // leaves the rest to a function that is never inlined, whose temporaries are then off the stack.

  Term parseChain(Operators operators, Term (ExpressionParser::*operand)()) {
    Term left = (this->*operand)();
    extendChain(left, operators, operand);
    return left;
  }

  [[gnu::noinline]] void extendChain(Term& left, Operators operators, Term (ExpressionParser::*operand)()) {
    while (const auto operation = takeAny(operators)) {
      const std::size_t place = m_blamed;
      left = combineAt(place, *operation, left, (this->*operand)());
    }
  }

  Term parseOr() { return parseChain({{"or", Binary::Or}}, &ExpressionParser::parseAnd); }
  Term parseAnd() { return parseChain({{"and", Binary::And}}, &ExpressionParser::parseNot); }
  Term parseNot() { return take("not") ? transform(Unary::Not, parseNot()) : parseComparison(); }
  Term parseSum() { return parseChain({{"+", Binary::Add}, {"-", Binary::Subtract}}, &ExpressionParser::parseProduct); }
  Term parseProduct() {
    return parseChain(
        {{"*", Binary::Multiply}, {"//", Binary::FloorDivide}, {"/", Binary::Divide}, {"%", Binary::Modulo}},
        &ExpressionParser::parseSigned);
  }

  Term parseBitwise(std::string_view token, Bitwise operation, Term (ExpressionParser::*operand)()) {
    Term left = (this->*operand)();
    extendBitwise(left, token, operation, operand);
    return left;
  }

  [[gnu::noinline]] void extendBitwise(Term& left, std::string_view token, Bitwise operation,
                                       Term (ExpressionParser::*operand)()) {
    while (take(token)) {
      const std::size_t place = m_blamed;
      const Term right = (this->*operand)();
      m_blamed = place;
      left = combine(operation, left, right);
    }
  }

  Term parseBitOr() { return parseBitwise("|", Bitwise::Or, &ExpressionParser::parseBitXor); }
  Term parseBitXor() { return parseBitwise("^", Bitwise::Xor, &ExpressionParser::parseBitAnd); }
  Term parseBitAnd() { return parseBitwise("&", Bitwise::And, &ExpressionParser::parseSum); }

  [[nodiscard]] bool isAtQuote() { return skipSpace() < m_text.size() && (peek() == '"' || peek() == '\''); }

  /// With Python's commonest escapes.
  std::string takeQuotedText() {
    m_blamed = m_at;
    std::string text;
    for (const char quote = m_text[m_at++]; peek() != quote; ++m_at) {
      if (m_at >= m_text.size()) fail("this quote is never closed");
      const std::size_t escape = peek() == '\\' ? std::string_view("nrt\\'\"").find(peek(1)) : std::string_view::npos;
      text += escape != std::string_view::npos ? "\n\r\t\\'\""[escape] : peek();
      if (escape != std::string_view::npos) ++m_at;
    }
    ++m_at;
    return text;
  }

  /// Where text is expected, quotes hold text and not a key.
  Term parseText() { return isAtQuote() ? termOfText(takeQuotedText()) : parseBitOr(); }

  /// `'text' in key` or `'text' == key`. Otherwise quotes at the start hold a key, and nothing is taken.
  [[gnu::noinline]] std::optional<Term> parseTestOfQuotedText() {
    if (!isAtQuote() || m_text.find(peek(), m_at + 1) == std::string_view::npos) return std::nullopt;
    const std::size_t start = m_at;
    const std::size_t terms = m_terms;
    const std::size_t end = m_text.find(peek(), start + 1);
    const std::string_view next = trim(m_text.substr(end + 1));
    const bool hasEscapedQuote = m_text[end - 1] == '\\' && m_text.find(peek(), end + 1) != std::string_view::npos;
    const bool mayBeTest = hasEscapedQuote || std::ranges::any_of(std::array{"in", "not", "==", "!="},
                                                                  [&](auto word) { return next.starts_with(word); });
    if (!mayBeTest) return std::nullopt;
    const Term text = termOfText(takeQuotedText());
    const bool negates = take("not") || take("!=");
    const bool isEquality = m_text[m_at - 1] == '=' || take("==");
    if ((isEquality || take("in")) && !isAtQuote() && isNameLetter(peek()) && !isDigit(peek())) {
      const std::size_t operand = m_at;
      while (isNameLetter(peek()) || peek() == '/') ++m_at;
      const Key key = findTypedKey(m_root, m_text.substr(operand, m_at - operand));
      if (const Term other = peek() != '(' && isOperand(m_root, key) ? termOf(key) : Term::ofNumber(0); other.text) {
        const Term holds = isEquality ? textEquals(other, text) : textContains(other, text);
        return negates ? transform(Unary::Not, holds) : holds;
      }
    }
    m_at = start;
    m_terms = terms;
    return std::nullopt;
  }

  /// After `in`, a tuple of numbers is a list.
  Term parseCollection() {
    const std::string_view rest = m_text.substr(skipSpace());
    const std::size_t end = rest.find_first_not_of("0123456789+-.eE, ", 1);
    if (!rest.starts_with('(') || end == std::string_view::npos || rest[end] != ')' || rest.find(',') > end)
      return parseBitOr();
    m_blamed = std::exchange(m_at, m_at + end + 1);
    const std::string_view items = trim(rest.substr(1, end - 1));
    return Term::ofList(
        Json::parse(fmt::format("[{}]", items.substr(0, items.size() - (items.ends_with(',') ? 1 : 0)))));
  }

  std::optional<Term> parseMembership(const Term& item) {
    const bool negates = take("not");
    if (!take("in")) {
      if (negates) fail("'in' is expected here");
      return std::nullopt;
    }
    const std::size_t place = m_blamed;
    std::optional<Term> holds;
    if (item.text && (take("[") || take("("))) {
      const char* close = m_text[m_at - 1] == '[' ? "]" : ")";
      std::vector<std::string> choices;
      while (isAtQuote() && (choices.push_back(takeQuotedText()), take(","))) continue;
      if (!take(close)) fail(fmt::format("a quoted text or '{}' is expected here", close));
      holds = textIsAmong(item, std::move(choices));
    } else {
      const Term collection = item.text ? parseText() : parseCollection();
      m_blamed = place;
      holds = isIn(item, collection);
    }
    return negates ? transform(Unary::Not, *holds) : *holds;
  }

  /// `a < b < c` is `a < b and b < c`.
  Term parseComparison() {
    if (auto tested = parseTestOfQuotedText()) return *tested;
    return finishComparison(parseBitOr());
  }

  [[gnu::noinline]] Term finishComparison(Term left) {
    if (auto tested = parseMembership(left)) return *tested;
    std::optional<Term> all;
    while (const auto operation = takeAny({{"<=", Binary::LessOrEqual},
                                           {">=", Binary::GreaterOrEqual},
                                           {"==", Binary::Equal},
                                           {"!=", Binary::NotEqual},
                                           {"<", Binary::Less},
                                           {">", Binary::Greater}})) {
      const std::size_t place = m_blamed;
      const std::size_t before = m_terms;
      const Term right = left.text ? parseText() : parseBitOr();
      if (all) m_terms += m_lastOperandTerms;  // the middle operand is worked out twice
      m_lastOperandTerms = m_terms - before;
      const Term holds = combineAt(place, *operation, std::exchange(left, right), right);
      all = all ? combineAt(place, Binary::And, *all, holds) : holds;
    }
    return all.value_or(left);
  }

  Term parseSigned() {
    if (take("-")) return transform(Unary::Negate, parseSigned());
    if (take("+")) return parseSigned();
    if (take("~")) return invert(parseSigned());
    return finishPower(parseAtom());
  }

  [[gnu::noinline]] Term finishPower(Term base) {
    while (take("[")) {
      if (m_isByEpisode && m_foldDepth == 0 && base.batchRank > 0) fail("an episode's one value takes no index");
      base = indexed(std::move(base), parseIndex(takeBracketed(), IndexSyntax::NumPy));
    }
    if (!take("**")) return base;
    const std::size_t place = m_blamed;
    return combineAt(place, Binary::Power, base, parseSigned());
  }

  [[nodiscard]] Term indexed(Term base, const Index& index) const {
    Term picked = subscript(base, index);
    if (!m_chosenRows || picked.batchRank == base.batchRank) return picked;
    base.values = m_chosenRows(base.values);
    if (base.exact) base.exact->items = m_chosenRows(base.exact->items);
    base.origin.reset();
    return subscript(base, index);
  }

  /// What lies between the bracket just taken and its partner.
  std::string_view takeBracketed() {
    const std::size_t start = m_at;
    for (int depth = 1; depth > 0; ++m_at) {
      if (m_at == m_text.size()) fail("this '[' is never closed");
      depth += peek() == '[' ? 1 : (peek() == ']' ? -1 : 0);
    }
    return m_text.substr(start, m_at - 1 - start);
  }

  Term parseAtom() {
    if (take("(")) {
      const std::size_t close = m_text.find(')', m_at);
      const auto tuple =
          close != std::string_view::npos ? parsePythonKey(m_text.substr(m_at, close - m_at)) : std::nullopt;
      if (tuple && tuple->size() > 1) {
        m_at = close + 1;
        return termOf(*tuple);
      }
      Term inner = parseOr();
      if (!take(")")) fail("')' is expected here");
      return inner;
    }
    return parseUnbracketed();
  }

  [[gnu::noinline]] Term parseUnbracketed() {
    if (take("[")) return Term::ofList(Json::parse(fmt::format("[{}]", takeBracketed())));
    if (peek() == '"' || peek() == '\'' || peek() == '`') return parseQuotedKey();
    if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1)))) return parseNumber();
    if (!isNameLetter(peek())) fail("a key, a number or a function is expected here");
    const std::size_t start = m_at;
    while (isNameLetter(peek()) || (peek() == '/' && isNameLetter(peek(1)))) ++m_at;
    const std::string_view name = m_text.substr(start, m_at - start);
    if (peek() == '(') return parseCall(name, start);
    const Key key = findTypedKey(m_root, name);
    if (isOperand(m_root, key)) return termOf(key);
    for (const auto& [word, value] : {std::pair{"nan", NAN}, {"inf", INFINITY}, {"True", 1.0F}, {"False", 0.0F}}) {
      if (name == word) return std::isfinite(value) ? Term::ofInteger(value != 0 ? 1 : 0) : Term::ofNumber(value);
    }
    const Node* first = m_root.find({key.front()});
    if (first != nullptr && first->values() != nullptr)
      fail(fmt::format("'{}' reads as one key; to divide, put spaces around /", name));
    return termOf(key);
  }

  Term parseNumber() {
    double value = 0;
    const auto [end, problem] = std::from_chars(m_text.data() + m_at, m_text.data() + m_text.size(), value);
    const std::string_view written(m_text.data() + m_at, end);
    m_at += written.size();
    if (problem != std::errc() || isNameLetter(peek())) fail("this is no number; quote a key that starts with a digit");
    constexpr std::size_t kMostExactDigits = 30;
    if (written.size() > kMostExactDigits || !std::ranges::all_of(written, isDigit)) return Term::ofNumber(value);
    WideInteger whole = 0;
    for (const char digit : written) whole = whole * 10 + (digit - '0');
    return Term::ofInteger(whole);
  }

  Term parseQuotedKey() {
    const std::size_t end = m_text.find(peek(), m_at + 1);
    if (end == std::string_view::npos) fail("this quote is never closed");
    const std::size_t start = std::exchange(m_at, end + 1) + 1;
    return termOf(findTypedKey(m_root, m_text.substr(start, end - start)));
  }

  [[gnu::noinline]] Term parseCall(std::string_view name, std::size_t place) {
    take("(");
    const std::size_t start = m_at;
    const std::size_t before = m_terms;
    const auto over = m_folds != nullptr ? OverEpisode::named(name) : std::nullopt;
    m_foldDepth += over ? 1 : 0;
    std::vector<Term> arguments{parseOr()};
    while (arguments.size() <= 3 && take(",")) arguments.push_back(arguments[0].text ? parseText() : parseOr());
    if (!take(")")) fail("')' is expected here");
    m_blamed = place;
    m_foldDepth -= over ? 1 : 0;
    if (over) {
      if (auto folded = foldedAt(place, *over, arguments)) return *folded;
    }
    if (withoutPythonModule(name) == "diff") {
      countTerms(m_terms - before + 1);  // its argument is worked out twice
      m_usesSteps = m_usesSteps || m_foldDepth == 0;
    }
    return callFunction(name, arguments, m_text.substr(start, m_at - 1 - start), m_stepOrder);
  }

  /// Empty if the call is one on each step after all.
  std::optional<Term> foldedAt(std::size_t place, OverEpisode over, const std::vector<Term>& arguments) {
    if (arguments.size() != 1) fail("it takes one argument");
    const Term& a = arguments.front();
    a.requireNumbers();
    const bool hasSeveral = a.ragged || a.groups().width != 1;
    if (over.steps == OverEpisode::Steps::All && (a.batchRank == 0 || (m_foldDepth > 0 && hasSeveral)))
      return std::nullopt;
    if (a.batchRank != m_batchSize.size()) fail("its argument does not vary by step");

    if (!m_folded.contains(place)) m_folded.emplace(place, m_folds->fold(over, a));
    Term folded{m_folded.at(place)};
    const bool isPlace = over.reduction == Reduction::ArgMin || over.reduction == Reduction::ArgMax;
    if (folded.values.dtype() != DType::Bool && !isPlace) folded.torchType = torchResultType(a.typeInTorch());
    if (m_isByEpisode && m_foldDepth == 0) return folded;
    folded.batchRank = m_batchSize.size();
    folded.values = m_folds->spread(folded.values);
    if (folded.exact) folded.exact->items = m_folds->spread(folded.exact->items);
    return folded;
  }

  Term termOf(const Key& key) {
    Term term{evaluatedAt(m_root, key, m_batchSize)};
    m_usesSteps = m_usesSteps || (m_foldDepth == 0 && term.batchRank > 0);
    return term;
  }

  std::string_view m_text;
  std::size_t m_at;
  std::size_t m_blamed = 0;  // where an error would be
  std::size_t m_terms = 0;
  std::size_t m_lastOperandTerms = 0;
  Node m_root;
  Shape m_batchSize;
  StepOrderOf m_stepOrder;
  ChosenRows m_chosenRows;

  const EpisodeFolds* m_folds = nullptr;
  std::map<std::size_t, Evaluated> m_folded;  // by where the call is written
  int m_foldDepth = 0;
  bool m_usesSteps = false;  // outside every reduction
  bool m_isByEpisode = false;
};

}  // namespace

Evaluated evaluate(std::string_view expression, const TensorDict& dict, const StepOrderOf& stepOrder,
                   const ChosenRows& chosen) {
  return ExpressionParser(expression, 0, dict, stepOrder, chosen).parseAll();
}

Evaluated evaluateToShow(std::string_view expression, const TensorDict& dict, const StepOrderOf& stepOrder) {
  return ExpressionParser(expression, 0, dict, stepOrder).parseAll(true);
}

std::optional<OverEpisode> OverEpisode::named(std::string_view name) {
  if (name == "first" || name == "last") return {{Reduction::Max, name == "first" ? Steps::First : Steps::Last}};
  const auto reduction = reductionNamed(name);
  return reduction ? std::optional(OverEpisode{*reduction}) : std::nullopt;
}

Evaluated evaluateByEpisode(std::string_view expression, const TensorDict& dict, const StepOrderOf& stepOrder,
                            const EpisodeFolds& folds) {
  return ExpressionParser(expression, 0, dict, stepOrder).parseByEpisode(folds);
}

Tensor maskOver(const Evaluated& leaf, const Evaluated& mask) {
  Term truths{mask};
  truths.values = asTruths(mask.values);
  truths.exact.reset();
  if (!leaf.ragged && !mask.ragged && mask.batchRank == leaf.batchRank && mask.origin &&
      startsWith(leaf.values.shape(), mask.values.shape())) {
    truths.values =
        reshaped(truths.values, withLeading(Shape(leaf.values.rank() - mask.values.rank(), 1), 0, mask.values.shape()));
  }
  const auto misfit = [&](const std::string& cause) {
    return Error(ErrorKind::Argument, "the mask does not fit: " + cause);
  };
  std::array sides{Term{leaf}, truths};
  try {
    spreadAlike(sides);
  } catch (const Error& error) {
    throw misfit(error.cause() + (leaf.ragged ? "" : "; index it, as in mask[:, None] or mask[:, -64:]"));
  }
  if (sides[1].values.elementCount() != leaf.values.elementCount()) throw misfit("it has more values than the leaf");
  return reshaped(sides[1].values, leaf.values.shape());
}

Key keyOfDefinition(std::string_view definition) { return parseKey(trim(definition.substr(0, definition.find('=')))); }

TensorDict withDerived(const TensorDict& dict, std::string_view definition, const StepOrderOf& stepOrder,
                       const ChosenRows& chosen) {
  const std::size_t equals = definition.find('=');
  if (equals == std::string_view::npos) throw Error(ErrorKind::Argument, "a derived entry is KEY = EXPRESSION");
  const Key key = keyOfDefinition(definition);
  if (key.empty() || dict.contains(key))
    throw Error(ErrorKind::Argument, "a derived entry needs a key that is new", {}, formatKey(key));
  if (dict.isStack()) throw Error(ErrorKind::Argument, "a lazy stack takes no derived entry; save a dense copy first");
  TensorDict result = dict;
  result.set(key, ExpressionParser(definition, equals + 1, dict, stepOrder, chosen).parseAll().asNode());
  return result;
}

}  // namespace tdscope
