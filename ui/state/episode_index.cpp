#include "ui/state/episode_index.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/vocabulary/tensors/index.h"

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

std::int64_t rowsLostBetween(const DatasetFacts& before, const DatasetFacts& after) {
  if (after.batchSize.empty() || before.batchSize != after.batchSize) return 0;
  return Ring{after.batchSize[0], before.rows.oldestRow}.ageOf(after.rows.oldestRow);
}

std::string afterWriting(const std::string& episode, const DatasetFacts& before, const DatasetFacts& after) {
  const std::int64_t lostRows = rowsLostBetween(before, after);
  if (lostRows == 0) return episode;
  const Ring ages{before.batchSize[0], before.oldestRowNumber()};
  const std::int64_t shift = before.options.rowChoice.oldestFirst ? lostRows : 0;
  try {
    Index items = parseIndex(episode);
    if (items.empty()) return {};
    if (auto* slice = std::get_if<Slice>(&items.front())) {
      const std::int64_t start = slice->start.value_or(0);
      *slice = {start + std::max<std::int64_t>(lostRows - ages.ageOf(start), 0) - shift,
                slice->stop.value_or(0) - shift};
      return slice->stop > slice->start ? formatIndex(items) : "";
    }
    if (auto* rows = std::get_if<IndexList>(&items.front())) {
      const auto lost = std::ranges::count_if(*rows, [&](std::int64_t row) { return ages.ageOf(row) < lostRows; });
      for (IndexItem& item : items) {
        if (auto* list = std::get_if<IndexList>(&item))
          list->erase(list->begin(), list->begin() + std::min(lost, std::ssize(*list)));
      }
      for (std::int64_t& row : *rows) row -= shift;
      return rows->empty() ? "" : formatIndex(items);
    }
    auto* row = std::get_if<std::int64_t>(&items.front());
    if (row == nullptr || ages.ageOf(*row) < lostRows) return {};
    *row -= shift;
    return formatIndex(items);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace tdscope::ui
