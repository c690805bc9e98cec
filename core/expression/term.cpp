#include "core/expression/term.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/tensor/copy.h"
#include "core/tensor/create.h"
#include "core/tensor/derived.h"
#include "core/tensor/region_reader.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

constexpr std::array<std::pair<std::string_view, Unary>, 7> kUnaryFunctions{{{"abs", Unary::Abs},
                                                                             {"sqrt", Unary::Sqrt},
                                                                             {"log", Unary::Log},
                                                                             {"exp", Unary::Exp},
                                                                             {"relu", Unary::Relu},
                                                                             {"isnan", Unary::IsNan},
                                                                             {"isinf", Unary::IsInf}}};
constexpr std::array<std::pair<std::string_view, Reduction>, 7> kReductions{{{"sum", Reduction::Sum},
                                                                             {"mean", Reduction::Mean},
                                                                             {"min", Reduction::Min},
                                                                             {"max", Reduction::Max},
                                                                             {"norm", Reduction::Norm},
                                                                             {"any", Reduction::Any},
                                                                             {"all", Reduction::All}}};

Term asNumber(const Tensor& scalar) {
  return Term::ofNumber(*reinterpret_cast<const double*>(readAll(castLazily(scalar, DType::Float64)).data()));
}

/// Any dimensions that it lacks go after its rows.
Tensor spreadOver(const Term& term, const Shape& shape) {
  Index index(term.batchRank, Slice{});
  index.insert(index.end(), shape.size() - term.values.rank(), NewAxis{});
  return broadcastTo(term.values[index], shape);
}

Term linearOf(std::span<const Term> arguments) {
  constexpr std::int64_t kMostWeights = 1 << 22;
  if (arguments.size() != 2 && arguments.size() != 3)
    throw Error(ErrorKind::Argument, "linear takes an input, a weight and maybe a bias");
  const Term& input = arguments[0];
  const Tensor& weight = arguments[1].values;
  if (input.values.rank() <= input.batchRank || weight.rank() != 2 || weight.elementCount() == 0 ||
      weight.elementCount() > kMostWeights)
    throw Error(ErrorKind::Argument, "linear needs a vector in each row, and a matrix of 1 to 4,194,304 weights");
  const Tensor bias = arguments.size() == 3 ? arguments[2].values : fullTensor(DType::Float64, {weight.size(0)}, 0);
  if (bias.shape() != Shape{weight.size(0)})
    throw Error(ErrorKind::Argument, "the bias needs one value for each row of the weight");
  return {{computedLinear(input.values, residentAs(weight, DType::Float64), residentAs(bias, DType::Float64)),
           input.batchRank}};
}

}  // namespace

Term Term::ofNumber(double value) { return {{fullTensor(DType::Float64, {}, value)}, value}; }

Term Term::ofList(const Json& list) {
  if (const auto* whole = list.as<std::int64_t>()) return ofNumber(static_cast<double>(*whole));
  if (const auto* real = list.as<double>()) return ofNumber(*real);
  if (list.as<Json::Array>() == nullptr) throw Error(ErrorKind::Argument, "a list holds only numbers and lists");
  std::vector<Tensor> items;
  for (const Json& item : *list.as<Json::Array>()) items.push_back(ofList(item).values);
  return {{stack(items, 0)}};
}

Term combine(Binary operation, const Term& a, const Term& b) {
  if (a.number && b.number) return asNumber(computed(operation, a.values, *b.number));
  if (b.number) return {{computed(operation, a.values, *b.number), a.batchRank}};
  if (a.number) {
    // In the other side's working type, as a number on the right would be.
    const DType working = computed(Unary::Abs, b.values).dtype();
    return combine(operation, {{fullTensor(working, {}, *a.number)}}, b);
  }
  const Term& batched = a.batchRank > 0 ? a : b;
  const Shape features =
      broadcastShape(withLeading(a.values.shape(), a.batchRank, {}), withLeading(b.values.shape(), b.batchRank, {}));
  const Shape whole = batched.values.shape();
  const Shape shape = withLeading(features, 0, {whole.begin(), whole.begin() + batched.batchRank});
  return {{computed(operation, spreadOver(a, shape), spreadOver(b, shape)), batched.batchRank}};
}

Term transform(Unary operation, const Term& a) {
  const Tensor result = computed(operation, a.values);
  return a.number ? asNumber(result) : Term{{result, a.batchRank}};
}

Term subscript(const Term& a, const Index& index) {
  const Index complete = completeIndex(index, a.values.rank());
  const Tensor result = a.values[index];
  bool keepsRows = !gathersToFront(index);
  for (std::size_t i = 0; keepsRows && i < a.batchRank; ++i)
    keepsRows = std::holds_alternative<Slice>(complete[i]) && result.size(i) == a.values.size(i);
  return {{result, keepsRows ? a.batchRank : 0}};
}

Term callFunction(std::string_view name, std::span<const Term> arguments) {
  if (name == "linear") return linearOf(arguments);
  const auto* unary = std::ranges::find(kUnaryFunctions, name, &std::pair<std::string_view, Unary>::first);
  const auto* reduction = std::ranges::find(kReductions, name, &std::pair<std::string_view, Reduction>::first);
  if (unary == kUnaryFunctions.end() && reduction == kReductions.end())
    throw Error(ErrorKind::Argument, fmt::format("there is no function '{}'", name));
  if (arguments.size() != 1) throw Error(ErrorKind::Argument, fmt::format("{} takes one argument", name));
  const Term& a = arguments.front();
  return unary != kUnaryFunctions.end() ? transform(unary->second, a)
                                        : Term{{reduced(reduction->second, a.values, a.batchRank), a.batchRank}};
}

}  // namespace tdscope
