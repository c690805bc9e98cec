#include <glob.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/remote/connections.h"

namespace tdscope {
namespace {

std::vector<std::string> filesMatching(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> files;
  if (::glob(pattern.c_str(), 0, nullptr, &found) == 0) files.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return files;
}

/// The keyword in lower case, and then its arguments.
std::vector<std::string> configWords(std::string line) {
  if (const std::size_t equals = line.find('='); equals != std::string::npos) line[equals] = ' ';
  std::istringstream stream(line);
  std::vector<std::string> words;
  for (std::string word; stream >> std::quoted(word) && !word.starts_with('#');) words.push_back(word);
  if (words.empty()) return words;
  for (char& letter : words[0])
    letter = static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
  return words;
}

void addHostsOf(const std::string& file, std::vector<std::string>& filesRead, std::vector<std::string>& hosts) {
  if (std::ranges::count(filesRead, resolvedPath(file)) > 0) return;
  filesRead.push_back(resolvedPath(file));
  std::string text;
  try {
    text = File::openToRead(file).readAll();
  } catch (const Error&) {
    return;  // the list is only a convenience, and ssh will say what is wrong
  }
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string> words = configWords(std::string(line));
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (words[0] == "host" && word.find_first_of("*?!") == std::string::npos && std::ranges::count(hosts, word) == 0)
        hosts.push_back(word);
      if (words[0] != "include") continue;
      const bool isRelative = !word.starts_with('/') && !word.starts_with('~');
      for (const std::string& included : filesMatching(withHomeExpanded(isRelative ? "~/.ssh/" + word : word)))
        addHostsOf(included, filesRead, hosts);
    }
  }
}

}  // namespace

std::vector<std::string> configuredHosts() {
  std::vector<std::string> filesRead;
  std::vector<std::string> hosts;
  addHostsOf(withHomeExpanded("~/.ssh/config"), filesRead, hosts);
  return hosts;
}

}  // namespace tdscope
