#include "ui/state/episode_index.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/vocabulary/index.h"

namespace tdscope::ui {

bool isOfEpisode(const std::string& index, const std::string& episode) {
  return !episode.empty() && (index == episode || index.starts_with(episode + ","));
}

std::string withEpisode(const std::string& index, const std::string& episode, const CatalogEntry& entry) {
  try {
    Index items = parseIndex(episode);
    // Lists of text and jagged leaves are indexed along their rows alone.
    if (entry.kind == NodeKind::Value || entry.kind == NodeKind::Jagged) return formatIndex({items.at(0)});
    const Index own = completeIndex(parseIndex(index), entry.shape.size());
    const auto isWhole = [](const IndexItem& item) { return formatIndex({item}) == ":"; };
    for (std::size_t i = items.size(); i < own.size(); ++i) {
      if (!std::all_of(own.begin() + static_cast<std::ptrdiff_t>(i), own.end(), isWhole)) items.push_back(own[i]);
    }
    return formatIndex(items);
  } catch (const Error&) {
    return episode;  // the index was for an entry of another shape
  }
}

std::string afterDropping(const std::string& episode, std::int64_t rows) {
  try {
    Index items = parseIndex(episode);
    if (auto* slice = items.empty() ? nullptr : std::get_if<Slice>(&items.front())) {
      *slice = {std::max<std::int64_t>(slice->start.value_or(0) - rows, 0), slice->stop.value_or(0) - rows};
      return slice->stop > 0 ? formatIndex(items) : "";
    }
    auto* row = items.empty() ? nullptr : std::get_if<std::int64_t>(&items.front());
    if (row == nullptr || *row < rows) return {};
    *row -= rows;
    return formatIndex(items);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace tdscope::ui
