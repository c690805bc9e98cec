#include "core/vocabulary/requests/series.h"

#include <cmath>
#include <limits>

#include "core/base/text.h"

namespace tdscope {

std::string SeriesLayer::label() const {
  if (parameter.empty() || key.empty()) return formatKey(key);
  return printable(parameter + " (" + key.back() + (isGuessed ? ", guessed)" : ")"));
}

std::optional<std::size_t> SeriesLayer::greatestChange() const {
  const auto most =
      std::ranges::max_element(cells, {}, [](const SeriesCell& cell) { return orderOfChange(cell.change); });
  if (most == cells.end() || !most->change) return std::nullopt;
  return static_cast<std::size_t>(most - cells.begin());
}

std::optional<double> SeriesLayer::greatestDrift() const {
  const auto most =
      std::ranges::max_element(cells, {}, [](const SeriesCell& cell) { return orderOfChange(cell.drift); });
  return most != cells.end() ? most->drift : std::nullopt;
}

double SeriesLayer::rank() const {
  const auto place = greatestChange();
  return place ? std::max(orderOfChange(cells[*place].change), orderOfChange(greatestDrift())) : orderOfChange({});
}

double orderOfChange(std::optional<double> change) {
  if (!change) return -1;
  return std::isnan(*change) ? HUGE_VAL : std::min(*change, std::numeric_limits<double>::max());
}

}  // namespace tdscope
