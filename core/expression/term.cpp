#include "core/expression/term.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/copy.h"
#include "core/tensor/create.h"
#include "core/tensor/derived.h"
#include "core/tensor/promotion.h"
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

double readNumber(const Tensor& scalar) {
  return *reinterpret_cast<const double*>(readAll(castLazily(scalar, DType::Float64)).data());
}

std::optional<ExactIntegers> exactOf(const Term& term) {
  return term.exact ? term.exact : ExactIntegers::of(term.values);
}

int exactBitsOf(DType workingType) { return workingType == DType::Float32 ? 24 : 53; }

std::optional<DType> torchTypeOf(const Term& term) {
  if (term.torchType || term.number || term.isList || term.exact) return term.torchType;
  return isFloating(term.values.dtype()) ? std::optional(term.values.dtype()) : std::nullopt;
}

/// Of a result that is worked out from operands of these types. torch does no arithmetic in float8.
std::optional<DType> torchResultType(std::optional<DType> a, std::optional<DType> b = std::nullopt) {
  const auto widened = [](DType dtype) { return itemBytes(dtype) == 1 ? DType::Float32 : dtype; };
  if (!a && !b) return std::nullopt;
  return promoted(widened(a ? *a : *b), widened(b ? *b : *a));
}

/// Any dimensions that it lacks go after its rows. A plain number stays as it is.
Term spreadOver(Term term, const Shape& shape) {
  if (term.number) return term;
  Index index(term.batchRank, Slice{});
  index.insert(index.end(), shape.size() - term.values.rank(), NewAxis{});
  term.values = broadcastTo(term.values[index], shape);
  if (term.exact) term.exact->items = broadcastTo(term.exact->items[index], shape);
  return term;
}

std::pair<Term, Term> ofOneShape(const Term& a, const Term& b) {
  const Term& batched = a.batchRank > 0 ? a : b;
  const Shape features =
      broadcastShape(withLeading(a.values.shape(), a.batchRank, {}), withLeading(b.values.shape(), b.batchRank, {}));
  const Shape whole = batched.values.shape();
  const Shape shape = withLeading(features, 0, leadingSizes(whole, batched.batchRank));
  return {spreadOver(a, shape), spreadOver(b, shape)};
}

/// In floating point. The terms are of one shape, or plain numbers.
Tensor computedPair(Binary operation, const Term& a, const Term& b) {
  if (b.number) return computed(operation, a.values, *b.number);
  if (!a.number) return computed(operation, a.values, b.values);
  // In the other side's working type, as a number on the right would be.
  return computed(operation, broadcastTo(fullTensor(workingType(b.values), {}, *a.number), b.values.shape()), b.values);
}

/// A result that was worked out both in floating point, which is quicker, and maybe exactly.
Term bestOf(const Tensor& floating, const std::optional<ExactIntegers>& exact, int operandBits, std::size_t batchRank) {
  if (!exact) return {{floating, batchRank}};
  if (exact->constant) return Term::ofInteger(*exact->constant);
  const bool mayBeRounded = std::max(exact->bits, operandBits) > exactBitsOf(floating.dtype());
  return {{mayBeRounded ? narrowed(*exact, floating.dtype()) : floating, batchRank}, std::nullopt, exact};
}

/// Rounds a constant, and what it is compared with, to the dtype that the latter has in torch.
void roundAsTorchDoes(Term& constant, Term& other) {
  const auto dtype = torchTypeOf(other);
  if (!dtype || dtype == DType::Float8E8M0Fnu || (!constant.number && !constant.isList)) return;
  if (constant.number) {
    const double rounded = readNumber(castLazily(constant.values, *dtype));
    if (!std::isfinite(rounded)) return;  // past the type's range, and so past every finite value as it is
    constant.number = rounded;
  } else {
    constant.values = castLazily(constant.values, *dtype);
  }
  other.values = castLazily(other.values, *dtype);
}

Tensor compared(Binary comparison, Term a, Term b) {
  const auto left = exactOf(a);
  const auto right = exactOf(b);
  // Rounding keeps the order against any value that is itself exact, so only two large ones need the slow way.
  const bool isNarrow =
      (a.number || workingType(a.values) == DType::Float32) && (b.number || workingType(b.values) == DType::Float32);
  const bool hasNarrowResult =
      (a.exact && a.values.dtype() == DType::Float32) || (b.exact && b.values.dtype() == DType::Float32);
  if (left && right &&
      std::min(left->bits, right->bits) > exactBitsOf(isNarrow || hasNarrowResult ? DType::Float32 : DType::Float64))
    return exactComparison(comparison, *left, *right);
  roundAsTorchDoes(a, b);
  roundAsTorchDoes(b, a);
  return computedPair(comparison, a, b);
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

Term Term::ofNumber(double value) {
  const bool isWhole = std::trunc(value) == value && std::abs(value) < 0x1p100;
  return {{fullTensor(DType::Float64, {}, value)},
          value,
          isWhole ? std::optional(ExactIntegers::ofConstant(static_cast<WideInteger>(value))) : std::nullopt};
}

Term Term::ofInteger(WideInteger value) {
  Term term = ofNumber(static_cast<double>(value));
  term.exact = ExactIntegers::ofConstant(value);
  return term;
}

Term Term::ofList(const Json& list) {
  if (const auto* whole = list.as<std::int64_t>()) return ofInteger(*whole);
  if (const auto* large = list.as<std::uint64_t>()) return ofInteger(*large);
  if (const auto* real = list.as<double>()) return ofNumber(*real);
  if (list.as<Json::Array>() == nullptr) throw Error(ErrorKind::Argument, "a list holds only numbers and lists");
  std::vector<Tensor> items;
  std::vector<Tensor> exactItems;
  int bits = 0;
  for (const Json& json : *list.as<Json::Array>()) {
    const Term item = ofList(json);
    items.push_back(item.values);
    if (!item.exact) continue;
    exactItems.push_back(item.exact->items);
    bits = std::max(bits, item.exact->bits);
  }
  Term term{{stack(items, 0)}};
  term.isList = true;
  if (exactItems.size() == items.size()) term.exact = {stack(exactItems, 0), bits};
  return term;
}

Term combine(Binary operation, const Term& a, const Term& b) {
  const auto [left, right] = ofOneShape(a, b);
  const std::size_t batchRank = std::max(a.batchRank, b.batchRank);
  const auto x = exactOf(left);
  const auto y = exactOf(right);
  const Tensor floating =
      isComparison(operation) ? compared(operation, left, right) : computedPair(operation, left, right);
  Term result = x && y ? bestOf(floating, exactResult(operation, *x, *y), std::max(x->bits, y->bits), batchRank)
                       : Term{{floating, batchRank}};
  if (a.number && b.number && !result.number) return Term::ofNumber(readNumber(floating));
  if (floating.dtype() != DType::Bool) result.torchType = torchResultType(torchTypeOf(a), torchTypeOf(b));
  return result;
}

Term combine(Bitwise operation, const Term& a, const Term& b) {
  const auto isTruth = [](const Term& term) { return term.values.dtype() == DType::Bool; };
  const auto isFlag = [&](const Term& term) { return isTruth(term) || term.number == 0 || term.number == 1; };
  if (isFlag(a) && isFlag(b) && (isTruth(a) || isTruth(b)))
    return combine(
        operation == Bitwise::Xor ? Binary::NotEqual : (operation == Bitwise::And ? Binary::And : Binary::Or), a, b);
  const auto [left, right] = ofOneShape(a, b);
  const auto x = exactOf(left);
  const auto y = exactOf(right);
  const auto exact = x && y ? exactResult(operation, *x, *y) : std::nullopt;
  if (!exact) {
    throw Error(ErrorKind::Argument,
                "&, |, ^ and ~ take truths or integers, and bind tighter than a comparison; write (a > 1) & (b < 2)");
  }
  return bestOf(narrowed(*exact, DType::Float64), exact, 0, std::max(a.batchRank, b.batchRank));
}

Term invert(const Term& a) {
  const DType dtype = a.values.dtype();
  if (dtype == DType::Bool) return transform(Unary::Not, a);
  const bool isUnsigned = info(dtype).kind == DTypeClass::Unsigned;
  return combine(Bitwise::Xor, a, Term::ofInteger(isUnsigned ? (WideInteger{1} << 8 * itemBytes(dtype)) - 1 : -1));
}

Term transform(Unary operation, const Term& a) {
  const Tensor floating = computed(operation, a.values);
  const auto exact = exactOf(a);
  Term result = bestOf(floating, exact ? exactResult(operation, *exact) : std::nullopt, 0, a.batchRank);
  if (a.number && !result.number) return Term::ofNumber(readNumber(floating));
  if (floating.dtype() != DType::Bool) result.torchType = torchResultType(torchTypeOf(a));
  return result;
}

Term subscript(const Term& a, const Index& index) {
  const Index complete = completeIndex(index, a.values.rank());
  const Tensor result = a.values[index];
  bool keepsRows = !gathersToFront(index);
  for (std::size_t i = 0; keepsRows && i < a.batchRank; ++i)
    keepsRows = std::holds_alternative<Slice>(complete[i]) && result.size(i) == a.values.size(i);
  Term picked{{result, keepsRows ? a.batchRank : 0}, std::nullopt, std::nullopt, a.torchType, a.isList};
  if (a.exact) picked.exact = {a.exact->items[index], a.exact->bits};
  return picked;
}

Term callFunction(std::string_view name, std::span<const Term> arguments) {
  name = withoutPythonModule(name);
  if (name == "linear") return linearOf(arguments);
  const auto* unary = std::ranges::find(kUnaryFunctions, name, &std::pair<std::string_view, Unary>::first);
  const auto* reduction = std::ranges::find(kReductions, name, &std::pair<std::string_view, Reduction>::first);
  if (unary == kUnaryFunctions.end() && reduction == kReductions.end())
    throw Error(ErrorKind::Argument, fmt::format("there is no function '{}'", name));
  if (arguments.size() != 1) throw Error(ErrorKind::Argument, fmt::format("{} takes one argument", name));
  const Term& a = arguments.front();
  if (unary != kUnaryFunctions.end()) return transform(unary->second, a);
  const Tensor floating = reduced(reduction->second, a.values, a.batchRank);
  const auto exact = exactOf(a);
  Term result =
      bestOf(floating, exact ? exactResult(reduction->second, *exact, a.batchRank) : std::nullopt, 0, a.batchRank);
  if (floating.dtype() != DType::Bool) result.torchType = torchResultType(torchTypeOf(a));
  return result;
}

}  // namespace tdscope
