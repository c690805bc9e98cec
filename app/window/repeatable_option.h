#pragma once
#include <CLI/CLI.hpp>

#include <string>
#include <vector>

namespace tdscope {

/// An option that takes one value each time it is given. Bound to the vector itself, CLI11 would read a JSON key such
/// as ["a","b"] as a list of its own, and split it.
inline void addRepeatableOption(CLI::App& app, const std::string& name, std::vector<std::string>& target,
                                const std::string& help) {
  const CLI::callback_t keep = [&target](const CLI::results_t& values) {
    target = values;
    return true;
  };
  app.add_option(name, keep, help)->take_all()->type_name("TEXT ...");
}

}  // namespace tdscope
