#include "core/vocabulary/loss.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/text.h"

namespace tdscope {

bool losesData(const Losses& losses) { return std::ranges::find(losses, LossKind::Data, &Loss::kind) != losses.end(); }

void addLosses(Losses& losses, const Losses& more) { losses.insert(losses.end(), more.begin(), more.end()); }

std::vector<std::string> listLosses(const Losses& losses, LossKind kind) {
  std::map<std::string, std::vector<std::string>> byReason;
  for (const auto& [key, ownKind, reason, detail] : losses) {
    if (ownKind != kind) continue;
    const std::string place = key.empty() && detail.empty() ? "the root" : formatKey(key);
    byReason[reason].push_back(detail.empty() ? place : (key.empty() ? detail : fmt::format("{} ({})", place, detail)));
  }
  std::vector<std::string> lines;
  for (const auto& [reason, items] : byReason) lines.push_back(reason + ": " + joinSome(items));
  return lines;
}

std::vector<std::string> describeLosses(const Losses& losses, LossKind kind) {
  std::vector<std::string> sentences = listLosses(losses, kind);
  for (std::string& sentence : sentences)
    sentence = (kind == LossKind::Data ? "The copy loses " : "The copy does not keep ") + sentence + ".";
  return sentences;
}

Error refusalToLose(const Losses& losses) {
  std::string cause = "nothing was made, since the copy would lose";
  for (const std::string& line : listLosses(losses, LossKind::Data)) cause += "\n  " + printable(line);
  return {ErrorKind::Lossy, cause};
}

std::vector<std::string> Caveats::sentences() const {
  std::vector<std::string> all = describeLosses(losses, LossKind::Data);
  std::ranges::copy(describeLosses(losses, LossKind::Form), std::back_inserter(all));
  std::ranges::copy(warnings, std::back_inserter(all));
  return all;
}

void Caveats::add(const Caveats& more) {
  addLosses(losses, more.losses);
  std::ranges::copy(more.warnings, std::back_inserter(warnings));
}

}  // namespace tdscope
