#pragma once
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "core/base/range.h"
#include "core/serial/json.h"

namespace tdscope {

/// One argument of an operation, bound to the variable that takes it. That variable's first value is the default.
struct Option {
  enum class Arity : std::uint8_t { Flag, One, Many };
  enum class Text : std::uint8_t { Plain, KeyName, Path, Destination };

  std::string name;     ///< The command line's, without dashes.
  std::string keyword;  ///< Python's. By default it is the name with underscores.
  std::string help;
  Arity arity = Arity::One;
  std::string_view pythonType;
  /// From text as it was typed, or from a Python value. Throws Error, calling the option `what`.
  std::function<void(const Json& value, std::string_view what)> read;
  std::function<Json()> value;  ///< Null if it has none.

  bool isPositional = false;
  bool isRequired = false;
  Text text = Text::Plain;
  char letter = 0;
  std::string helpOfOpposite;
  std::string neededOption;
  std::optional<Json> defaultInPython;
  std::optional<Range> range;

  /// read(), with its path expanded and its range checked.
  void set(const Json& given, std::string_view what) const;
  /// As the command line spells it: "--from-row", "-k", "EXPR".
  [[nodiscard]] std::string spelling() const;

  // For declaring it.

  /// It is required, and has no dashes. In Python it is a parameter of the method, and no keyword.
  Option& positional() {
    isPositional = true;
    return required();
  }
  Option& required() {
    isRequired = true;
    return *this;
  }
  /// `~` is expanded, since a shell leaves it alone in `--output=~/x`.
  Option& path() {
    text = Text::Path;
    pythonType = "str | PathLike[str] | None";
    return *this;
  }
  /// A path that may be on the dataset's machine, and so is left as it is.
  Option& destination() {
    text = Text::Destination;
    return *this;
  }
  Option& key() {
    text = Text::KeyName;
    pythonType = "Key | None";
    return *this;
  }
  Option& orLetter(char initial) {
    letter = initial;
    return *this;
  }
  /// A flag that also has the form `--no-NAME`.
  Option& orOpposite(std::string its) {
    helpOfOpposite = std::move(its);
    return *this;
  }
  /// On the command line.
  Option& needs(std::string other) {
    neededOption = std::move(other);
    return *this;
  }
  /// Both ends are allowed.
  Option& within(std::int64_t low, std::int64_t high) {
    range = {low, high + 1};
    return *this;
  }
  Option& inPython(std::string other) {
    keyword = std::move(other);
    return *this;
  }
  Option& inPythonByDefault(Json other) {
    defaultInPython = std::move(other);
    return *this;
  }
  Option& notInPython() { return inPython({}); }
};

/// What an operation takes. The command line, Python's keywords and the line that reproduces an answer all come from
/// it.
class Options {
 public:
  /// `target` must outlive this. options.cpp lists the types that it may have.
  template <typename Value>
  Option& add(std::string name, Value& target, std::string help);

  [[nodiscard]] const std::deque<Option>& all() const { return m_all; }
  /// Sets Python's defaults, and then the members of `keywords`. Throws Error.
  void setKeywords(const Json& keywords) const;

 private:
  std::deque<Option> m_all;
};

}  // namespace tdscope
