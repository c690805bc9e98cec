#include "core/compare/series.h"

#include <fmt/format.h>

#include <numeric>
#include <unordered_map>

#include "core/analysis/change.h"
#include "core/base/text.h"
#include "core/compare/optimizer_state.h"
#include "core/compare/step_order.h"
#include "core/dict/leaf_scan.h"

namespace tdscope {
namespace {

/// A key with dots between its names, less what trainers and wrappers put before a model's own.
std::string nameInModel(const Key& key) {
  const std::string dotted = join(key, ".");
  std::string_view name = dotted;
  for (std::size_t before = 0; before != name.size();) {
    before = name.size();
    for (const std::string_view wrapper : {"state_dict.", "model_state_dict.", "model.", "module.", "_orig_mod."}) {
      if (name.starts_with(wrapper)) name.remove_prefix(wrapper.size());
    }
  }
  return std::string(name);
}

bool isAuxiliary(const Key& key, const Node& node, const std::vector<Key>& optimizers) {
  // Quantised weights are integers too, but have two dimensions.
  const bool isCounter = node.values() != nullptr && isIntegral(node.values()->dtype()) && node.values()->rank() < 2;
  return isCounter || std::ranges::any_of(optimizers, [&](const Key& optimizer) { return isWithin(key, optimizer); });
}

/// Lines up the leaves of checkpoints, however each format spells their keys.
class LayerTable {
 public:
  explicit LayerTable(std::size_t stepCount) : m_stepCount(stepCount) {}

  void add(std::size_t step, const Dataset& checkpoint) {
    const Node root = resolve(checkpoint, {});
    std::vector<std::pair<Key, Node>> leaves;
    forEachNode(root, {}, [&](const Key& key, const Node& node) {
      if (node.values() != nullptr || node.as<Damaged>() != nullptr) leaves.emplace_back(key, node);
    });
    const auto nameOf = [&](const Key& key) { return checkpoint.isNamedAfterFile ? "" : nameInModel(key); };
    // The very same key comes first, since two keys of one file may have the same shortened name.
    std::erase_if(leaves, [&](const auto& leaf) {
      const auto same = m_byKey.find(leaf.first);
      if (same != m_byKey.end()) put(same->second, step, leaf.first, leaf.second);
      return same != m_byKey.end();
    });
    const std::vector<Key> optimizers = optimizersIn(root);
    for (const auto& [key, node] : leaves) {
      std::size_t place = m_byName.try_emplace(nameOf(key), layers.size()).first->second;
      if (place == layers.size() || nodes[place][step]) {
        place = m_byKey[key] = layers.size();
        layers.push_back({.key = key, .cells = std::vector<SeriesCell>(m_stepCount, {.problem = "absent"})});
        layers.back().isAuxiliary = isAuxiliary(key, node, optimizers);
        nodes.emplace_back(m_stepCount);
      }
      put(place, step, key, node);
    }
    labelOptimizerState(step, root);
  }

  std::vector<SeriesLayer> layers;
  std::vector<std::vector<std::optional<Node>>> nodes;  // by layer and step

 private:
  void put(std::size_t place, std::size_t step, const Key& key, const Node& node) {
    const auto* damaged = node.as<Damaged>();
    layers[place].cells[step] = {.problem = damaged != nullptr ? damaged->error : "",
                                 .key = key == layers[place].key ? Key() : key};
    nodes[place][step] = node;
  }

  void labelOptimizerState(std::size_t step, const Node& root) {
    const std::map<Key, OwningParameter> owners = parametersOfOptimizers(root);
    for (SeriesLayer& layer : layers) {
      if (owners.empty() || !layer.parameter.empty()) continue;
      const Key& key = layer.cells[step].key.empty() ? layer.key : layer.cells[step].key;
      if (const auto owner = owners.find({key.begin(), key.end() - 1}); owner != owners.end()) {
        layer.parameter = owner->second.name;
        layer.isGuessed = owner->second.isGuessed;
      }
    }
  }

  std::size_t m_stepCount;
  std::map<Key, std::size_t> m_byKey;
  std::unordered_map<std::string, std::size_t> m_byName;
};

/// The places of the checkpoints that are linked by keys which they share. A trainer's folder has an optimizer, a
/// scheduler and random states beside each model, so of several such sets it takes that with the most weights.
std::vector<std::size_t> relatedCheckpoints(const std::vector<const Dataset*>& checkpoints) {
  std::vector<std::size_t> setOf(checkpoints.size());
  std::iota(setOf.begin(), setOf.end(), 0);
  std::vector<std::int64_t> weightBytes(checkpoints.size());
  std::unordered_map<std::string, std::size_t> firstWith;
  for (std::size_t place = 0; place < checkpoints.size(); ++place) {
    const Dataset& checkpoint = *checkpoints[place];
    const std::vector<Key> optimizers = optimizersIn(checkpoint.root);
    forEachNode(checkpoint.root, {}, [&](const Key& key, const Node& node) {
      if (node.values() == nullptr && node.as<Damaged>() == nullptr) return;
      if (node.values() != nullptr && !isAuxiliary(key, node, optimizers))
        weightBytes[place] = saturatingAdd(weightBytes[place], node.values()->byteSize());
      const std::size_t earlier =
          firstWith.try_emplace(checkpoint.isNamedAfterFile ? "" : nameInModel(key), place).first->second;
      if (const std::size_t own = setOf[place], other = setOf[earlier]; own != other)
        std::ranges::replace(setOf, own, other);
    });
  }
  std::map<std::size_t, std::pair<std::vector<std::size_t>, std::int64_t>> sets;
  for (std::size_t place = 0; place < checkpoints.size(); ++place) {
    auto& [places, bytes] = sets[setOf[place]];
    places.push_back(place);
    bytes = saturatingAdd(bytes, weightBytes[place]);
  }
  const auto& best = std::ranges::max_element(sets, {}, [](const auto& set) {
                       return std::pair(set.second.first.size() > 1, set.second.second);
                     })->second.first;
  if (best.size() == 1 && checkpoints.size() > 1)
    throw Error(ErrorKind::Argument, "no two of these have a key in common, so they are no series");
  return best;
}

/// Why two leaves cannot be compared; empty if they can.
std::string obstacleToChange(const std::optional<Node>& before, const Node& after) {
  if (!before) return "new";
  if (before->values() == nullptr) return "the one before cannot be read";
  const Shape from = before->values()->shape();
  const Shape to = after.values()->shape();
  if (from != to) return fmt::format("shape {} to {}", formatShape(from), formatShape(to));
  const bool areJagged = before->as<Jagged>() != nullptr && after.as<Jagged>() != nullptr;
  return areJagged && before->as<Jagged>()->sizes() != after.as<Jagged>()->sizes() ? "its components have other shapes"
                                                                                   : "";
}

/// The earliest step from which the layer's leaf at `step` can have drifted, which may be that step itself.
std::size_t firstStepLike(const std::vector<std::optional<Node>>& nodes, std::size_t step) {
  std::size_t first = 0;
  while (first < step && !obstacleToChange(nodes[first], *nodes[step]).empty()) ++first;
  return first;
}

/// Measures each layer's leaf of one step, together with that of the step before and that of the first.
void measureStep(LayerTable& table, std::size_t step, const Job& job) {
  std::vector<Leaf> leaves;
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < table.layers.size(); ++place) {
    const std::optional<Node>& node = table.nodes[place][step];
    if (!node || node->values() == nullptr) continue;
    SeriesCell& cell = table.layers[place].cells[step];
    cell.problem = obstacleToChange(table.nodes[place][step - 1], *node);
    if (firstStepLike(table.nodes[place], step) == step) continue;
    leaves.push_back({{}, *node->values()});
    places.push_back(place);
  }
  scanLeaves(leaves, job, [&](std::size_t i, const Job& part) {
    std::vector<SeriesCell>& cells = table.layers[places[i]].cells;
    try {
      const std::vector<std::optional<Node>>& nodes = table.nodes[places[i]];
      const std::size_t first = firstStepLike(nodes, step);
      const bool followsOne = cells[step].problem.empty();
      const auto [drift, change] = [&]() -> std::array<ValueChange, 2> {
        if (followsOne && first + 1 < step)
          return computeChanges(*nodes[first]->values(), *nodes[step - 1]->values(), leaves[i].values, part);
        const ValueChange only = computeChange(*nodes[first]->values(), leaves[i].values, part);
        return {only, only};
      }();
      cells[step].magnitudes = drift.after;
      cells[step].drift = drift.relative();
      if (!followsOne) return;
      cells[step - 1].magnitudes = change.before;
      cells[step].change = change.relative();
    } catch (const Error& error) {
      cells[step].problem = error.what();
    }
  });
}

/// For the leaves that had no neighbour to be read with, or whose neighbour failed.
void measureTheRest(LayerTable& table, const Job& job) {
  std::vector<Leaf> leaves;
  std::vector<SeriesCell*> cells;
  for (std::size_t place = 0; place < table.layers.size(); ++place) {
    for (std::size_t step = 0; step < table.nodes[place].size(); ++step) {
      const std::optional<Node>& node = table.nodes[place][step];
      SeriesCell& cell = table.layers[place].cells[step];
      if (cell.magnitudes || !node || node->values() == nullptr) continue;
      leaves.push_back({{}, *node->values()});
      cells.push_back(&cell);
    }
  }
  scanLeaves(leaves, job, [&](std::size_t i, const Job& part) {
    try {
      cells[i]->magnitudes = computeMagnitudes(leaves[i].values, part);
    } catch (const Error& error) {
      cells[i]->problem = error.what();
    }
  });
}

}  // namespace

Series followSeries(const std::vector<const Dataset*>& checkpoints, const Job& job) {
  if (checkpoints.empty() || checkpoints.size() > kMostCheckpoints)
    throw Error(ErrorKind::Argument, "a series has 1 to " + formatCount(kMostCheckpoints) + " checkpoints");
  std::vector<std::string> paths;
  const std::vector<std::size_t> related = relatedCheckpoints(checkpoints);
  for (const std::size_t place : related)
    paths.push_back(checkpoints[place]->path.empty() ? checkpoints[place]->name : checkpoints[place]->path);
  Series series{orderCheckpoints(paths)};
  for (SeriesStep& step : series.steps) step.place = related[step.place];
  for (std::size_t place = 0; place < checkpoints.size(); ++place) {
    if (!std::ranges::binary_search(related, place)) series.unrelated.push_back(place);
  }
  LayerTable table(related.size());
  for (std::size_t step = 0; step < related.size(); ++step) table.add(step, *checkpoints[series.steps[step].place]);
  const auto pairs = static_cast<double>(related.size() - 1);
  for (std::size_t step = 1; step < related.size(); ++step) measureStep(table, step, job.part(1, pairs));
  measureTheRest(table, job.part(pairs == 0 ? 1 : 0, 1));
  for (SeriesLayer& layer : table.layers) {
    for (SeriesCell& cell : layer.cells) {
      if (cell.magnitudes && !cell.drift && !cell.change) cell.drift = 0;  // the others drift from this one
    }
  }
  series.layers = std::move(table.layers);
  return series;
}

}  // namespace tdscope
