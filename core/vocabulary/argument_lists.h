#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/vocabulary/open_options.h"

namespace tdscope {

/// The same arguments for a command and for a Python call. An option's keyword is its name with underscores.
class ArgumentLists {
 public:
  /// An option of the command, without its dashes. A flag has no value.
  struct Option {
    std::string name;
    std::optional<std::string> value;

    bool operator==(const Option&) const = default;
  };

  ArgumentLists& positional(const std::string& forShell, std::string python);
  ArgumentLists& expression(const std::string& text);
  ArgumentLists& flag(std::string_view name, bool isSet);
  /// `--name` or `--no-name`, if a choice was made.
  ArgumentLists& choice(std::string_view name, std::optional<bool> isSet);
  /// These leave out a value that is empty.
  ArgumentLists& text(std::string_view name, const std::string& value);
  ArgumentLists& number(std::string_view name, std::optional<std::int64_t> value);
  ArgumentLists& amount(std::string_view name, double value);
  ArgumentLists& each(std::string_view name, const std::vector<std::string>& values, std::string_view pythonName = {});
  /// For the command alone, and for Python alone.
  ArgumentLists& option(std::string_view name, std::optional<std::string> value);
  ArgumentLists& keyword(std::string_view name, const std::string& value);

  /// Quoted for a shell, each after a space.
  [[nodiscard]] std::string words() const;
  [[nodiscard]] const std::vector<Option>& options() const { return m_options; }
  [[nodiscard]] std::string call(std::string_view function) const;

 private:
  std::string m_positionals;
  std::vector<Option> m_options;
  std::vector<std::string> m_arguments;
};

/// Every option that opens a dataset in this way. `usual` is the choice of rows that needs none.
void addOpenOptions(ArgumentLists& lists, const OpenOptions& options, RowChoice usual = {});

/// A Python list of these texts.
[[nodiscard]] std::string pythonList(const std::vector<std::string>& texts);

}  // namespace tdscope
