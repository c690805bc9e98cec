// Steps, chains of linear layers, and a chain mapped over two sets of parameters.

#include <cmath>

#include "bench/reference/fixtures.h"
#include "bench/reference/harness.h"
#include "core/container/apply.h"
#include "core/container/listing.h"
#include "core/container/stacking.h"
#include "core/container/step.h"
#include "core/tensor/linear.h"

namespace tdscope::bench {
namespace {

const Key kX{"x"};
const Key kY{"y"};

/// Every weight is 1 / width and every bias is 1, so each layer adds 1 to an input that is the same throughout.
Step linearChain(int layers, std::int64_t width, bool withRelu) {
  std::vector<Step> steps;
  for (int layer = 0; layer < layers; ++layer) {
    if (withRelu && layer > 0) steps.push_back(Step::relu(kY, kY));
    steps.push_back(Step::linear(layer == 0 ? kX : kY, kY, filled({width, width}, 1.0 / static_cast<double>(width)),
                                 filled({width}, 1)));
  }
  return Step::sequence(std::move(steps));
}

std::vector<Tensor> flatParameters(const TensorDict& parameters) {
  std::vector<Tensor> flat;
  const auto leaves = values(parameters, {.recursive = true, .leavesOnly = true});
  flat.reserve(leaves.size());
  for (const Node* leaf : leaves) flat.push_back(*leaf->as<Tensor>());
  return flat;
}

void definePassing(const std::string& name, bool inSequence) {
  const auto makeStep = [=] {
    const Step pass({kX}, {kY}, [](std::span<const Tensor> inputs, const TensorDict&) {
      return Tensors(inputs.begin(), inputs.end());
    });
    return inSequence ? Step::sequence({pass}) : pass;
  };
  define(name, [=] {
    return Case{[step = makeStep(), data = TensorDict({}, {{"x", filled({}, 7)}})]() mutable {
                  step(data);
                  return &data;
                },
                [](const TensorDict* data) { return lastOf(data->tensor(kY), {}) == 7; }};
  });
  define(name + "_dispatch", [=] {
    return Case{[step = makeStep(), x = filled({}, 7)] {
                  return step.dispatch({&x, 1});
                },
                [](const Tensors& outputs) { return lastOf(outputs[0], {}) == 7; }};
  });
}

void defineChains() {
  define("instantiation_functorch", [] {
    return Case{[chain = linearChain(6, 2, false)] {
                  Step copy = chain.deepCopy();
                  std::vector<Tensor> flat = flatParameters(copy.parameters());
                  return std::pair(std::move(copy), std::move(flat));
                },
                [](const auto& made) {
                  return made.second.size() == 12 && lastOf(made.second[10], {2, 2}) == 0.5;
                }};
  });
  define("instantiation_td", [] {
    return Case{[chain = linearChain(6, 2, false)] {
                  Step copy = chain.deepCopy();
                  // Python builds a new dict of the copy's parameters.
                  TensorDict parameters = apply(copy.parameters(), [](const Tensor& parameter) { return parameter; });
                  return std::pair(std::move(copy), std::move(parameters));
                },
                [](const auto& made) {
                  return lastOf(made.first.call(Tensors{filled({2, 2}, 1)}, made.second)[0], {2, 2}) == 7;
                }};
  });
  define("exec_functorch", [] {
    const auto work = [flat = flatParameters(linearChain(6, 2, false).parameters()), input = filled({2, 2}, 1)] {
      Tensor x = input;
      for (std::size_t i = 0; i < flat.size(); i += 2) x = linear(x, flat[i], &flat[i + 1]);
      return x;
    };
    return Case{work, [](const Tensor& y) { return lastOf(y, {2, 2}) == 7; }};
  });
  define("exec_td", [] {
    const Step chain = linearChain(6, 2, false);
    return Case{[bare = chain.withParameters({}), parameters = chain.parameters(), x = filled({2, 2}, 1)] {
                  return bare.call({&x, 1}, parameters);
                },
                [](const Tensors& outputs) {
                  return lastOf(outputs[0], {2, 2}) == 7;
                }};
  });
}

void defineMapped(bool throughDict, bool lazily) {
  const auto word = [](bool truth) { return std::string(truth ? "True" : "False"); };
  define("vmap_mlp_speed[" + word(throughDict) + "-" + word(lazily) + "]", [=] {
    const Step chain = linearChain(4, 64, true);
    const std::array both{chain.parameters(), chain.parameters() * 2};
    const Tensor x = filled({1, 1, 64}, 1);
    const auto work = [=, sets = lazily ? lazyStack(both, 0) : stack(both, 0), data = TensorDict({}, {{"x", x}})] {
      return throughDict ? chain.runForEach(data, sets).tensor(kY) : chain.callForEach({&x, 1}, sets)[0];
    };
    // The doubled set makes 2 x + 2 of x at each layer.
    return Case{work, [](const Tensor& y) { return lastOf(y, {2, 1, 1, 64}) == 46 && floatsOf(y)[0] == 5; }};
  });
}

}  // namespace

void defineStepCases() {
  definePassing("tdmodule", false);
  definePassing("tdseq", true);
  defineChains();
  for (const bool throughDict : {true, false}) {
    for (const bool lazily : {true, false}) defineMapped(throughDict, lazily);
  }
}

}  // namespace tdscope::bench
