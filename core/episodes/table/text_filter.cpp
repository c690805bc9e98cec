#include "core/episodes/table/text_filter.h"

#include <fmt/format.h>

#include <cctype>

#include "core/base/error.h"

namespace tdscope {
namespace {

/// Reads an expression backwards from a place in it.
class BackwardReader {
 public:
  explicit BackwardReader(std::string_view before) : m_rest(before) {}

  [[nodiscard]] std::size_t place() const { return m_rest.size(); }

  bool take(std::string_view token) {
    skipSpaces();
    if (!m_rest.ends_with(token)) return false;
    m_rest.remove_suffix(token.size());
    return true;
  }

  std::string takeName() {
    skipSpaces();
    const std::string_view before = m_rest;
    while (!m_rest.empty() && (std::isalnum(static_cast<unsigned char>(m_rest.back())) != 0 || m_rest.back() == '_'))
      m_rest.remove_suffix(1);
    return std::string(before.substr(m_rest.size()));
  }

 private:
  void skipSpaces() { m_rest = m_rest.substr(0, m_rest.find_last_not_of(' ') + 1); }  // npos wraps to 0

  std::string_view m_rest;
};

}  // namespace

std::string withoutTextTests(std::string expression, FunctionRef<std::string(const TextTest&)> keyFor) {
  for (std::size_t open = 0; (open = expression.find_first_of("'\"")) != std::string::npos;) {
    const auto refuse = [&](std::string_view cause) {
      return Error(ErrorKind::Argument, fmt::format("column {}: {}", open + 1, cause));
    };
    std::size_t last = expression.find(expression[open], open + 1);
    if (last == std::string::npos) throw refuse("this quote is not closed");
    TextTest test{.text = expression.substr(open + 1, last - open - 1)};
    BackwardReader before(std::string_view(expression).substr(0, open));
    if (before.take("!=")) {
      test.kind = TextTest::Kind::NotEqual;
    } else if (!before.take("==")) {
      test.kind = TextTest::Kind::Contains;
    }
    const bool isCall = test.kind == TextTest::Kind::Contains;
    if (!isCall || before.take(",")) test.name = before.takeName();
    if (isCall) last = expression.find_first_not_of(' ', last + 1);
    if (test.name.empty() || (isCall && (!before.take("(") || !before.take("contains") || last == std::string::npos ||
                                         expression[last] != ')')))
      throw refuse("a text goes in NAME == 'text', NAME != 'text' or contains(NAME, 'text')");
    const std::size_t length = last + 1 - before.place();
    expression.replace(before.place(), length, fmt::format("{:{}}", keyFor(test), length));
  }
  return expression;
}

}  // namespace tdscope
