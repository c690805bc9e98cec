#pragma once
#include "core/operations/options.h"

namespace tdscope {

/// The options that differ from their defaults, for a command and for a Python call.
struct Arguments {
  /// Without its dashes. A flag has no value.
  struct Named {
    std::string name;
    std::optional<std::string> value;
  };

  std::vector<std::string> positionals;
  std::vector<Named> named;
  std::vector<std::string> python;

  /// `chosen` and `defaults` come from the same declarations.
  Arguments(const Options& chosen, const Options& defaults);

  /// Quoted for a shell, each after a space.
  [[nodiscard]] std::string positionalWords() const;
  [[nodiscard]] std::string namedWords() const;
};

template <typename Values, typename Declare>
[[nodiscard]] Arguments changedOptions(Values chosen, Values defaults, Declare declare) {
  Options ofChosen;
  Options ofDefaults;
  std::invoke(declare, ofChosen, chosen);
  std::invoke(declare, ofDefaults, defaults);
  return {ofChosen, ofDefaults};
}

/// As Python writes it.
[[nodiscard]] std::string pythonLiteral(const Json& value);

}  // namespace tdscope
