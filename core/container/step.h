#pragma once
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

using Tensors = std::vector<Tensor>;

/// Reads some keys of a dict and writes others, with parameters that are a dict too. A cheap value. Running one may
/// block, and throws Error.
class Step {
 public:
  /// Takes a tensor for each input key, and gives one for each output key.
  using Function = std::function<Tensors(std::span<const Tensor> inputs, const TensorDict& parameters)>;

  Step(std::vector<Key> inputs, std::vector<Key> outputs, Function function, TensorDict parameters = {});
  /// One after another. Their parameters go under "0", "1", ... Its inputs are those that no earlier step writes.
  [[nodiscard]] static Step sequence(std::vector<Step> steps);
  /// Its parameters are "weight" and "bias".
  [[nodiscard]] static Step linear(Key input, Key output, Tensor weight, Tensor bias);
  [[nodiscard]] static Step relu(Key input, Key output);

  [[nodiscard]] const std::vector<Key>& inputs() const;
  [[nodiscard]] const std::vector<Key>& outputs() const;
  [[nodiscard]] const TensorDict& parameters() const { return m_parameters; }
  [[nodiscard]] Step withParameters(TensorDict parameters) const;
  /// Shares nothing with this one: its keys, its stages and its parameters' values are all copied.
  [[nodiscard]] Step deepCopy() const;

  void operator()(TensorDict& data) const { run(data, m_parameters); }
  /// With other parameters, under the same keys as its own.
  void run(TensorDict& data, const TensorDict& parameters) const;
  /// Puts a tensor for each of inputs() in a new dict, runs on that, and takes out one for each of outputs().
  [[nodiscard]] Tensors dispatch(std::span<const Tensor> inputs) const;
  /// The same with no dict.
  [[nodiscard]] Tensors call(std::span<const Tensor> inputs) const { return call(inputs, m_parameters); }
  [[nodiscard]] Tensors call(std::span<const Tensor> inputs, const TensorDict& parameters) const;

  // Once for each set of parameters along the first batch dimension of `sets`, with the results stacked along a new
  // one.

  /// Each result is the data with the outputs set.
  [[nodiscard]] TensorDict runForEach(const TensorDict& data, const TensorDict& sets) const;
  [[nodiscard]] Tensors callForEach(std::span<const Tensor> inputs, const TensorDict& sets) const;

 private:
  struct Recipe;
  Step(std::shared_ptr<const Recipe> recipe, TensorDict parameters)
      : m_recipe(std::move(recipe)), m_parameters(std::move(parameters)) {}

  std::shared_ptr<const Recipe> m_recipe;
  TensorDict m_parameters;
};

}  // namespace tdscope
