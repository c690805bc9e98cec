#include "core/formats/torchrl/wrap_point.h"

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/dict/typed_key.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

/// How far each of these rows' first id lies from `origin`. Ids may be huge, but differ by little.
std::vector<double> idsFrom(const Tensor& ids, const IndexList& rows, std::uint64_t& origin, bool setsOrigin) {
  Index index(ids.rank(), std::int64_t{0});
  index.front() = rows;
  const std::vector<std::byte> bytes = readAll(castLazily(ids[index], DType::Int64));
  std::vector<double> distances;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::uint64_t id = 0;
    std::memcpy(&id, bytes.data() + i * sizeof id, sizeof id);
    if (setsOrigin && i == 0) origin = id;
    distances.push_back(static_cast<double>(static_cast<std::int64_t>(id - origin)));
  }
  return distances;
}

/// From `first` to `last`: all of them if they are few, else some at even steps.
IndexList probedRows(std::int64_t first, std::int64_t last) {
  constexpr std::int64_t kFewRows = 2048;
  constexpr std::int64_t kProbes = 32;
  const std::int64_t step = last - first < kFewRows ? 1 : (last - first) / kProbes;
  IndexList rows;
  for (std::int64_t row = first; row < last; row += step) rows.push_back(row);
  rows.push_back(last);
  return rows;
}

std::optional<std::int64_t> wrapPointOf(const Tensor& ids) {
  // Each round narrows in on the largest drop. Environments that share one buffer cause small ones all along.
  Range around{0, ids.size(0) - 1};
  std::uint64_t origin = 0;
  std::optional<double> firstToLast;
  double largest = 0;
  double noise = 0;
  while (around.size() > 1 || !firstToLast) {
    const IndexList rows = probedRows(around.begin, around.end);
    const std::vector<double> values = idsFrom(ids, rows, origin, !firstToLast);
    if (!firstToLast) firstToLast = values.back();
    largest = 0;
    for (std::size_t i = 1; i < rows.size(); ++i) {
      const double drop = values[i - 1] - values[i];
      noise = std::max(noise, std::min(drop, largest));
      if (drop > largest) around = {rows[i - 1], rows[i]};
      largest = std::max(largest, drop);
    }
    if (largest == 0) return *firstToLast > 0 ? std::optional<std::int64_t>(0) : std::nullopt;
  }
  // In a ring the last row leads on to the first. It does not where a second collector started again at 0.
  const bool isRing = largest > 2 * noise && *firstToLast <= noise;
  return isRing ? std::optional(around.end) : std::nullopt;
}

}  // namespace

Key conventionalIdKey(const Node& root) {
  for (const Key& key : {Key{"collector", "traj_ids"}, Key{"episode"}}) {
    if (const Node* node = root.find(key); node != nullptr && node->as<Tensor>() != nullptr) return key;
  }
  return {};
}

std::optional<std::int64_t> findWrapPoint(const TensorDict& dict, const std::string& idKey) {
  const Node root = dict;
  try {
    const Tensor* ids = idKey.empty() ? conventionalIds(root) : root.at(findTypedKey(root, idKey)).as<Tensor>();
    if (ids == nullptr || ids->elementCount() == 0 || dict.batchSize().empty() || !ids->startsWith(dict.batchSize()))
      return std::nullopt;
    return wrapPointOf(*ids);
  } catch (const Error&) {
    return std::nullopt;  // the leaf or the key says what is wrong when it is used
  }
}

}  // namespace tdscope
