#include "core/expression/functions.h"

#include <fmt/format.h>

#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expression/rearranged.h"
#include "core/expression/text_terms.h"
#include "core/tensor/copy.h"
#include "core/tensor/create.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

constexpr std::array<std::pair<std::string_view, Unary>, 7> kUnaryFunctions{{{"abs", Unary::Abs},
                                                                             {"sqrt", Unary::Sqrt},
                                                                             {"log", Unary::Log},
                                                                             {"exp", Unary::Exp},
                                                                             {"relu", Unary::Relu},
                                                                             {"isnan", Unary::IsNan},
                                                                             {"isinf", Unary::IsInf}}};
constexpr std::array<std::pair<std::string_view, Reduction>, 10> kReductions{{{"sum", Reduction::Sum},
                                                                              {"mean", Reduction::Mean},
                                                                              {"min", Reduction::Min},
                                                                              {"max", Reduction::Max},
                                                                              {"norm", Reduction::Norm},
                                                                              {"any", Reduction::Any},
                                                                              {"all", Reduction::All},
                                                                              {"std", Reduction::Std},
                                                                              {"argmin", Reduction::ArgMin},
                                                                              {"argmax", Reduction::ArgMax}}};

Term linearOf(std::span<const Term> arguments) {
  constexpr std::int64_t kMostWeights = 1 << 22;
  if (arguments.size() != 2 && arguments.size() != 3)
    throw Error(ErrorKind::Argument, "linear takes an input, a weight and maybe a bias");
  for (const Term& argument : arguments) argument.requireNumbers();
  const Term& input = arguments[0];
  const Tensor& weight = arguments[1].values;
  if (input.ragged || input.values.rank() <= input.batchRank || weight.rank() != 2 || weight.elementCount() == 0 ||
      weight.elementCount() > kMostWeights)
    throw Error(ErrorKind::Argument, "linear needs a vector in each row, and a matrix of 1 to 4,194,304 weights");
  const Tensor bias = arguments.size() == 3 ? arguments[2].values : fullTensor(DType::Float64, {weight.size(0)}, 0);
  if (bias.shape() != Shape{weight.size(0)})
    throw Error(ErrorKind::Argument, "the bias needs one value for each row of the weight");
  return {{computedLinear(input.values, residentAs(weight, DType::Float64), residentAs(bias, DType::Float64)),
           input.batchRank}};
}

std::optional<bool> isSetByHighest(Reduction reduction) {
  if (reduction == Reduction::Max || reduction == Reduction::ArgMax || reduction == Reduction::Any) return true;
  if (reduction == Reduction::Min || reduction == Reduction::ArgMin || reduction == Reduction::All) return false;
  return std::nullopt;
}

Term reduceRows(Reduction reduction, const Term& a, std::string_view written) {
  a.requireNumbers();
  const RowGroups rows = a.groups();
  const auto exact = a.exactValues();
  const auto exactly = exact ? exactResult(reduction, *exact, rows) : std::nullopt;
  const bool isPlace = reduction == Reduction::ArgMin || reduction == Reduction::ArgMax;
  // Rounding may make two values equal, and so move the place of the best.
  const Tensor floating = exactly && isPlace ? narrowed(*exactly, DType::Float64) : reduced(reduction, a.values, rows);
  Term result = Term::bestOf(floating, exactly, isPlace ? 0 : (exact ? exact->bits : 0), a.batchRank);
  if (floating.dtype() != DType::Bool && !isPlace) result.torchType = torchResultType(a.typeInTorch());
  if (a.origin) result.origin = {a.origin->key, std::nullopt, a.origin->member};
  result.reducedFrom =
      a.reducedFrom
          ? a.reducedFrom
          : std::make_shared<const ReducedRows>(ReducedRows{a, std::string(trim(written)), isSetByHighest(reduction)});
  return result;
}

Term lengthOf(const Term& a) {
  if (a.text) return textLength(a);
  Term result{{.values = a.values, .batchRank = a.batchRank}};
  if (a.ragged) {
    std::vector<std::int64_t> lengths;
    for (std::int64_t row = 0; row < a.ragged->rows.count(); ++row) lengths.push_back(a.shapeOfRow(row).front());
    result.values = Tensor::copyOf(std::as_bytes(std::span(lengths)), DType::Int64, a.ragged->batchSize);
  } else {
    if (a.values.rank() == a.batchRank) throw Error(ErrorKind::Argument, "len needs text, or several values in a row");
    result.values = broadcastTo(fullTensor(DType::Int64, {}, static_cast<double>(a.values.size(a.batchRank))),
                                a.groups().batchSize);
  }
  if (a.origin) result.origin = {a.origin->key, std::nullopt, a.origin->member};
  return result;
}

Term whereOf(const Term& condition, const Term& ifTrue, const Term& ifFalse) {
  std::array terms{ifTrue, ifFalse, condition};
  const Term model = spreadAlike(terms);
  const auto& [a, b, spreadCondition] = terms;
  const auto whole = [&](const Tensor& values) { return broadcastTo(values, model.values.shape()); };
  const Tensor truths = whole(asTruths(spreadCondition.values));
  const auto isNarrow = [](const Term& term) { return term.number || workingType(term.values) == DType::Float32; };
  DType dtype = isNarrow(a) && isNarrow(b) && !(a.number && b.number) ? DType::Float32 : DType::Float64;
  if (a.values.dtype() == DType::Bool && b.values.dtype() == DType::Bool) dtype = DType::Bool;
  const auto side = [&](const Term& term) {
    return whole(term.number ? fullTensor(dtype, {}, *term.number) : asReals(term.values, dtype));
  };
  const auto x = a.exactValues();
  const auto y = b.exactValues();
  std::optional<ExactIntegers> exact;
  if (x && y && dtype != DType::Bool)
    exact = {chosenWhere(truths, whole(wideItems(*x)), whole(wideItems(*y))), std::max(x->bits, y->bits), std::nullopt,
             std::max(x->kind, y->kind)};
  Term result = Term::bestOf(chosenWhere(truths, side(a), side(b)), exact, 0, model.batchRank).placedLike(model);
  if (dtype != DType::Bool) result.torchType = torchResultType(a.typeInTorch(), b.typeInTorch());
  return result;
}

Term differenceOf(const Term& a, const StepOrderOf& stepOrder) {
  a.requireNumbers();
  if (a.batchRank == 0 || a.ragged)
    throw Error(ErrorKind::Argument, "diff needs values of one shape in each row, and they must vary by row");
  const RowGroups rows = a.groups();
  std::optional<StepOrder> order = stepOrder ? stepOrder() : std::nullopt;
  if (!order) {
    const std::int64_t stride = elementCount(withLeading(rows.batchSize, 1, {}));
    order = {computed(Binary::Less, positionsIn(rows.batchSize), static_cast<double>(stride)), stride};
  }
  Term previous = a;
  const auto before = [&](const Tensor& values) {
    const Tensor usual = rotated(values, order->stride * rows.width);
    return order->jumps ? withJumps(usual, values, rows.width, order->jumps) : usual;
  };
  previous.values = before(a.values);
  if (a.exact) previous.exact->items = before(a.exact->items);
  const Tensor isFirst = order->jumps
                             ? withJumps(order->isFirst, zeroBytesTensor(DType::Bool, rows.batchSize), 1, order->jumps)
                             : order->isFirst;
  return whereOf({{isFirst, a.batchRank}}, Term::ofInteger(0), combine(Binary::Subtract, a, previous));
}

}  // namespace

std::optional<Reduction> reductionNamed(std::string_view name) {
  const auto* found =
      std::ranges::find(kReductions, withoutPythonModule(name), &std::pair<std::string_view, Reduction>::first);
  return found != kReductions.end() ? std::optional(found->second) : std::nullopt;
}

Term callFunction(std::string_view name, std::span<const Term> arguments, std::string_view written,
                  const StepOrderOf& stepOrder) {
  name = withoutPythonModule(name);
  const auto require = [&](std::size_t count, std::string_view what) {
    if (arguments.size() != count) throw Error(ErrorKind::Argument, fmt::format("{} takes {}", name, what));
  };
  if (name == "linear") return linearOf(arguments);
  if (name == "where") {
    require(3, "a condition, the value where it is true, and the value elsewhere");
    return whereOf(arguments[0], arguments[1], arguments[2]);
  }
  if (name == "contains") {
    require(2, "a text, and the text to look for");
    return textContains(arguments[0], arguments[1]);
  }
  const auto* unary = std::ranges::find(kUnaryFunctions, name, &std::pair<std::string_view, Unary>::first);
  const auto reduction = reductionNamed(name);
  if (unary == kUnaryFunctions.end() && !reduction && name != "len" && name != "diff")
    throw Error(ErrorKind::Argument, fmt::format("there is no function '{}'", name));
  require(1, "one argument");
  const Term& a = arguments.front();
  if (unary != kUnaryFunctions.end()) return transform(unary->second, a);
  if (reduction) return reduceRows(*reduction, a, written);
  return name == "len" ? lengthOf(a) : differenceOf(a, stepOrder);
}

Term isIn(const Term& item, const Term& collection) {
  if (item.text || collection.text) return textContains(collection, item);
  if (!collection.isList) return reduceRows(Reduction::Any, combine(Binary::Equal, collection, item), {});
  if (const auto exact = item.exactValues(); exact && collection.exact)
    return Term{{exactIsAmong(*exact, *collection.exact), item.batchRank}}.placedLike(item);
  Term choices = collection;
  Term values = item;
  roundAsTorchDoes(choices, values);
  return Term{{isAmong(values.values, readReals(choices.values)), item.batchRank}}.placedLike(item);
}

}  // namespace tdscope
