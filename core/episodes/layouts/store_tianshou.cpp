#include "core/episodes/layouts/store_tianshou.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/episodes/layouts/buffer_layouts.h"
#include "core/episodes/layouts/inner_buffers.h"
#include "core/expression/computed.h"
#include "core/formats/format.h"
#include "core/formats/pickle/pickle_files.h"
#include "core/formats/pickle/pickle_maker.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/generated.h"

namespace tdscope {
namespace {

constexpr const char* kTypeAttribute = "__data_type__";
constexpr const char* kTianshouModule = "tianshou.data";

Node typed(const Node& node, const char* type) { return node.withAttributes(attributesFrom({{kTypeAttribute, type}})); }

/// A dict's plain numbers and truths, be they its entries or its attributes.
Attributes settingsOf(const Node* dict) {
  if (dict == nullptr || dict->as<TensorDict>() == nullptr) return nullptr;
  Json::Object settings;
  for (const auto& [name, node] : dict->as<TensorDict>()->entries()) {
    const Json* json = node.as<Value>() != nullptr ? node.as<Value>()->json.get() : nullptr;
    if (json != nullptr &&
        (json->as<bool>() != nullptr || json->as<std::int64_t>() != nullptr || json->as<double>() != nullptr))
      settings.emplace_back(name, *json);
  }
  return joinedAttributes(dict->attributes(), attributesFrom(std::move(settings)));
}

Node asBatchEntry(const Node& node, std::int64_t rows) {
  if (const auto* dict = node.as<TensorDict>()) {
    TensorDict batch(DictTraits{.attributes = attributesFrom({{kTypeAttribute, "Batch"}})});
    for (const auto& [name, inner] : dict->entries()) batch.adopt(name, asBatchEntry(inner, rows));
    return batch;
  }
  const auto* value = node.as<Value>();
  if (value == nullptr) return node.attributes() ? node : typed(node, "ndarray");
  PickleMaker pickle;
  pickle.objects({rows}, [&] {
    const auto* items = value->role == DataRole::PerRow ? value->json->as<Json::Array>() : nullptr;
    for (std::size_t row = 0; std::cmp_less(row, rows); ++row)
      pickle.value(items != nullptr ? items->at(row) : *value->json);
  });
  return typed(pickle.finish(), "pickled_ndarray");
}

/// The leaves of the segment tree, for each kept step.
Tensor keptPriorities(const KeptSteps& kept) {
  Node tree = kept.stored().at({"weight"});
  tree.throwIfDamaged();
  if (const auto* pickled = tree.as<Tensor>()) {
    Dataset notes;
    tree = readPickles(Candidate{kept.source().path}.withContent(concatenated({*pickled}, pickled->dtype()).source()),
                       notes, {});
  }
  const InnerBuffer buffer = bufferIn(kept.stored(), {}).value();
  const auto* sums = tree.at({"_value"}).as<Tensor>();
  if (sums == nullptr || sums->rank() != 1 || sums->size(0) / 2 < buffer.batchSize[0])
    throw Error(ErrorKind::Format, "its priorities are not those of its rows", kept.source().path, "weight");
  Node slots = (*sums)[{Slice{sums->size(0) / 2, sums->size(0) / 2 + buffer.batchSize[0]}}];
  if (!buffer.runs.empty()) slots = withRuns(slots, buffer.batchSize, buffer.runs);
  return kept.rows.of(*applySelection(kept.timeline, inTimeOrder(kept.timeline), slots).as<Tensor>());
}

Tensor pickledSegmentTree(const std::vector<double>& priorities) {
  const std::size_t bound = std::bit_ceil(priorities.size());
  std::vector<double> sums(2 * bound);
  std::ranges::copy(priorities, sums.begin() + static_cast<std::ptrdiff_t>(bound));
  for (std::size_t i = bound - 1; i > 0; --i) sums[i] = sums[2 * i] + sums[2 * i + 1];
  PickleMaker pickle;
  pickle.instance(kTianshouModule, "SegmentTree", [&] {
    pickle.value("_size").value(priorities.size()).value("_bound").value(bound);
    pickle.value("_value").array(Tensor::copyOf(std::as_bytes(std::span(sums)), DType::Float64, {std::ssize(sums)}));
  });
  return pickle.finish();
}

/// The list of a vector buffer's parts. A part holds the counters, and of the steps it reads only `done`.
Tensor pickledParts(const TensorDict& whole) {
  PickleMaker pickle;
  const auto addState = [&] {
    for (const auto& [name, setting] : *whole.traits().attributes->as<Json::Object>())
      pickle.value(name).value(setting);
    const Attributes& options = whole.child("options")->attributes();
    pickle.value("options").value(options ? *options : Json::Object());
    for (const char* name : {"_indices", "last_index"}) pickle.value(name).array(whole.tensor({name}));
    pickle.value("_meta").instance(kTianshouModule, "Batch", [&] {
      if (whole.contains({"_meta", "done"})) pickle.value("done").array(whole.tensor({"_meta", "done"}));
    });
  };
  pickle.objects({1}, [&] { pickle.instance(kTianshouModule, "ReplayBuffer", addState); });
  return pickle.finish();
}

}  // namespace

TensorDict storeTianshou(const KeptSteps& kept) {
  const Node& stored = kept.stored();
  const std::int64_t rows = kept.ends.back();
  const bool isVector = stored.find({"_offset"}) != nullptr;
  Json::Object counters{{"maxsize", rows},    {"_size", rows}, {"_index", 0},      {"_insertion_idx", 0},
                        {"_ep_start_idx", 0}, {"_ep_len", 0},  {"_ep_return", 0.0}};
  // These are what releases before 1.1 call them.
  counters.insert(counters.end(), {{"_ep_rew", 0.0}, {"_ep_idx", 0}});
  if (isVector) counters.emplace_back("buffer_num", 1);
  TensorDict state(
      DictTraits{.attributes = joinedAttributes(settingsOf(&stored), attributesFrom(std::move(counters)))});
  // What save_hdf5() has pickled and does not count rows, such as the state of the random numbers.
  for (const auto& [name, node] : stored.as<TensorDict>()->entries()) {
    const bool isPart = name == "buffers" || name == "main_buffer" || name == "cached_buffers";
    if (node.as<Tensor>() != nullptr && node.attributes() && !isPart) state.adopt(name, node);
  }
  const auto addList = [&](const char* name, const std::vector<std::int64_t>& items) {
    state.adopt(name, typed(listOfIntegers(items), "ndarray"));
  };
  state.adopt("options", TensorDict(DictTraits{.attributes = settingsOf(stored.find({"options"}))}));
  state.adopt("_meta", asBatchEntry(kept.steps, rows));
  state.adopt("_indices", typed(integersByRun({rows}, [](std::size_t, std::int64_t row) { return row; }), "ndarray"));
  addList("last_index", {rows - 1});
  if (isVector) {
    state.adopt("buffers", typed(pickledParts(state), "pickled_ndarray"));
    addList("_offset", {0});
    addList("_extend_offset", {0, rows});
    addList("_lengths", {rows});
  }
  if (stored.find({"weight"}) != nullptr)
    state.adopt("weight", typed(pickledSegmentTree(readReals(keptPriorities(kept))), "SegmentTree"));
  return state;
}

std::string loadingOfTianshou(const TensorDict& stored) {
  return fmt::format("from tianshou.data import {0}{1}ReplayBuffer\nbuffer = {0}{1}ReplayBuffer.load_hdf5(path)\n",
                     stored.placeOf("weight") ? "Prioritized" : "", stored.placeOf("buffers") ? "Vector" : "");
}

}  // namespace tdscope
