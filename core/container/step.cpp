#include "core/container/step.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/container/apply.h"
#include "core/container/arithmetic.h"
#include "core/container/batch.h"
#include "core/container/stacking.h"
#include "core/tensor/copy.h"
#include "core/tensor/linear.h"

namespace tdscope {

struct Step::Recipe {
  std::vector<Key> inputs;
  std::vector<Key> outputs;
  Function function;
};

namespace {

std::size_t placeAmong(std::vector<Key>& keys, const Key& key) {
  const auto place = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
  if (place == keys.size()) keys.push_back(key);
  return place;
}

/// A sequence keeps each key's latest tensor in a numbered slot, so that running it looks up no key.
struct Wiring {
  struct Stage {
    Step step;
    std::string name;
    std::vector<std::size_t> reads;
    std::vector<std::size_t> writes;
  };
  std::vector<Stage> stages;
  std::vector<std::size_t> inputSlots;
  std::vector<std::size_t> outputSlots;
  std::size_t slotCount = 0;

  Tensors operator()(std::span<const Tensor> inputs, const TensorDict& parameters) const {
    std::vector<std::optional<Tensor>> slots(slotCount);
    for (std::size_t i = 0; i < inputs.size(); ++i) slots[inputSlots[i]] = inputs[i];
    const TensorDict none;
    for (const Stage& stage : stages) {
      const Node* own = parameters.child(stage.name);
      const TensorDict& ownParameters =
          own != nullptr && own->as<TensorDict>() != nullptr ? *own->as<TensorDict>() : none;
      Tensors read;
      for (const std::size_t slot : stage.reads) read.push_back(*slots[slot]);
      Tensors written = stage.step.call(read, ownParameters);
      for (std::size_t i = 0; i < written.size(); ++i) slots[stage.writes[i]] = std::move(written[i]);
    }
    Tensors outputs;
    for (const std::size_t slot : outputSlots) outputs.push_back(std::move(*slots[slot]));
    return outputs;
  }
};

const Tensor& parameter(const TensorDict& parameters, const std::string& name) {
  const Node* node = parameters.child(name);
  if (node == nullptr || node->as<Tensor>() == nullptr)
    throw Error(ErrorKind::Argument, "this parameter is missing", {}, name);
  return *node->as<Tensor>();
}

void checkCount(std::size_t count, const std::vector<Key>& keys, std::string_view verb) {
  if (count != keys.size())
    throw Error(ErrorKind::Argument, fmt::format("a step {} {} tensors for {} keys", verb, count, keys.size()));
}

Tensors only(Tensor tensor) {
  Tensors one;
  one.push_back(std::move(tensor));
  return one;
}

}  // namespace

Step::Step(std::vector<Key> inputs, std::vector<Key> outputs, Function function, TensorDict parameters)
    : Step(std::make_shared<const Recipe>(Recipe{std::move(inputs), std::move(outputs), std::move(function)}),
           std::move(parameters)) {}

Step Step::sequence(std::vector<Step> steps) {
  std::vector<Key> slots;
  std::vector<Key> inputs;
  std::vector<Key> outputs;
  Wiring wiring;
  TensorDict parameters;
  for (const Step& step : steps) {
    Wiring::Stage stage{step.withParameters({}), std::to_string(wiring.stages.size())};
    for (const Key& key : step.inputs()) {
      if (std::ranges::count(slots, key) == 0) inputs.push_back(key);
      stage.reads.push_back(placeAmong(slots, key));
    }
    for (const Key& key : step.outputs()) {
      (void)placeAmong(outputs, key);
      stage.writes.push_back(placeAmong(slots, key));
    }
    if (!step.parameters().entries().empty()) parameters.adopt(stage.name, step.parameters());
    wiring.stages.push_back(std::move(stage));
  }
  for (const Key& key : inputs) wiring.inputSlots.push_back(placeAmong(slots, key));
  for (const Key& key : outputs) wiring.outputSlots.push_back(placeAmong(slots, key));
  wiring.slotCount = slots.size();
  return {std::move(inputs), std::move(outputs), std::move(wiring), std::move(parameters)};
}

Step Step::linear(Key input, Key output, Tensor weight, Tensor bias) {
  const auto function = [weightName = std::string("weight"), biasName = std::string("bias")](
                            std::span<const Tensor> inputs, const TensorDict& parameters) {
    return only(tdscope::linear(inputs[0], parameter(parameters, weightName), &parameter(parameters, biasName)));
  };
  return {{std::move(input)},
          {std::move(output)},
          function,
          TensorDict({}, {{"weight", std::move(weight)}, {"bias", std::move(bias)}})};
}

Step Step::relu(Key input, Key output) {
  return {{std::move(input)}, {std::move(output)}, [](std::span<const Tensor> inputs, const TensorDict&) {
            return only(tdscope::relu(inputs[0]));
          }};
}

const std::vector<Key>& Step::inputs() const { return m_recipe->inputs; }
const std::vector<Key>& Step::outputs() const { return m_recipe->outputs; }

Step Step::withParameters(TensorDict parameters) const { return {m_recipe, std::move(parameters)}; }

Step Step::deepCopy() const {
  Recipe recipe = *m_recipe;
  if (auto* wiring = recipe.function.target<Wiring>()) {
    for (Wiring::Stage& stage : wiring->stages) stage.step = stage.step.deepCopy();
  }
  return {std::make_shared<const Recipe>(std::move(recipe)), clone(m_parameters)};
}

Tensors Step::dispatch(std::span<const Tensor> inputs) const {
  checkCount(inputs.size(), m_recipe->inputs, "was given");
  TensorDict data;
  for (std::size_t i = 0; i < inputs.size(); ++i) data.set(m_recipe->inputs[i], inputs[i]);
  run(data, m_parameters);
  Tensors results;
  for (const Key& key : outputs()) results.push_back(data.tensor(key));
  return results;
}

Tensors Step::call(std::span<const Tensor> inputs, const TensorDict& parameters) const {
  checkCount(inputs.size(), m_recipe->inputs, "was given");
  Tensors results = m_recipe->function(inputs, parameters);
  checkCount(results.size(), m_recipe->outputs, "gave");
  return results;
}

void Step::run(TensorDict& data, const TensorDict& parameters) const {
  Tensors read;
  for (const Key& key : inputs()) read.push_back(data.tensor(key));
  Tensors written = call(read, parameters);
  for (std::size_t i = 0; i < written.size(); ++i) data.set(outputs()[i], std::move(written[i]));
}

TensorDict Step::runForEach(const TensorDict& data, const TensorDict& sets) const {
  std::vector<TensorDict> results = unbind(sets, 0);
  for (TensorDict& result : results) {
    const TensorDict set = std::exchange(result, data);
    if (result.isLocked()) result.unlock();
    run(result, set);
  }
  return stack(results, 0);
}

Tensors Step::callForEach(std::span<const Tensor> inputs, const TensorDict& sets) const {
  std::vector<Tensors> results;
  for (const TensorDict& set : unbind(sets, 0)) results.push_back(call(inputs, set));
  Tensors stacked;
  for (std::size_t i = 0; i < outputs().size(); ++i) {
    Tensors each;
    for (const Tensors& result : results) each.push_back(result[i]);
    stacked.push_back(stack(each, 0));
  }
  return stacked;
}

}  // namespace tdscope
