#include "core/expression/term.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/dict/node_index.h"
#include "core/expression/rearranged.h"
#include "core/expression/text_terms.h"
#include "core/tensor/copy.h"
#include "core/tensor/create.h"
#include "core/tensor/promotion.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

double readNumber(const Tensor& scalar) { return readReals(scalar).front(); }

int exactBitsOf(DType workingType) { return workingType == DType::Float32 ? 24 : 53; }

/// Any dimensions that it lacks go after its rows.
void spreadOver(Term& term, const Shape& shape) {
  if (term.values.shape() == shape) return;
  Index index(term.batchRank, Slice{});
  index.insert(index.end(), shape.size() - term.values.rank(), NewAxis{});
  term.values = broadcastTo(term.values[index], shape);
  if (term.exact) term.exact->items = broadcastTo(term.exact->items[index], shape);
  if (term.origin) term.origin->places.reset();
  term.reducedFrom = nullptr;
}

/// For `x[:, -1]` against `x`: it has one value in each row of `model` that is not empty, and none in the others.
void spreadSingles(Term& term, const Term& model) {
  const RowGroups own = term.groups();
  const RowGroups rows = model.groups();
  std::vector<std::int64_t> starts{0};
  for (std::int64_t row = 0; row < model.ragged->rows.count(); ++row) {
    const Range positions = rows.positionsOf(row);
    if (own.positionsOf(row).size() != std::min<std::int64_t>(positions.size(), 1))
      throw Error(ErrorKind::Argument, "the rows of the two sides differ in length");
    if (!positions.empty()) starts.push_back(positions.end);
  }
  const Shape count{std::ssize(starts) - 1};
  const RowGroups filled{count, rows.width, std::make_shared<const std::vector<std::int64_t>>(std::move(starts))};
  term.values = repeatedInRows(term.values, filled);
  if (term.exact) term.exact->items = repeatedInRows(term.exact->items, filled);
}

/// A row of it must be one value, or have the last dimensions of that row of `model`.
void spreadOverRagged(Term& term, const Term& model) {
  const Jagged& rows = model.ragged->rows;
  if (term.ragged) {
    if (term.ragged->rows.starts() != rows.starts() && *term.ragged->rows.starts() != *rows.starts())
      spreadSingles(term, model);
    return;
  }
  Shape own = term.shapeOfRow(0);
  while (!own.empty() && own.front() == 1) own.erase(own.begin());
  for (std::int64_t row = 0; !own.empty() && row < rows.count(); ++row) {
    const Shape shape = rows.shapeOf(row);
    if (shape.size() < own.size() || withLeading(shape, shape.size() - own.size(), {}) != own)
      throw Error(ErrorKind::Argument, fmt::format("row {} has the shape {}, which {} does not fit", row,
                                                   formatShape(shape), formatShape(own)));
  }
  spreadOver(term, withLeading(term.values.shape(), term.batchRank, model.ragged->batchSize));
  term.values = repeatedInRows(term.values, model.groups());
  if (term.exact) term.exact->items = repeatedInRows(term.exact->items, model.groups());
}

Term subscriptOfRagged(const Term& a, const Index& index) {
  const Index complete = completeIndex(index, a.batchRank + a.ragged->rows.componentRank());
  const auto firstInner = complete.begin() + static_cast<std::ptrdiff_t>(a.batchRank);
  if (!std::all_of(complete.begin(), firstInner, isWholeSlice))
    throw Error(ErrorKind::Argument, "rows that differ in shape are indexed within each row, as key[:, -1]");
  const auto picked = [&](const Tensor& values) {
    return indexNode(a.ragged->rows.withValues(values), {firstInner - 1, complete.end()});
  };
  const Node result = picked(a.values);
  const auto* jagged = result.as<Jagged>();
  const auto shaped = [&](const Node& node) {
    return jagged != nullptr ? *node.values() : reshaped(*node.values(), a.ragged->batchSize);
  };
  Term term{{shaped(result), a.batchRank}, std::nullopt, a.torchType};
  if (jagged != nullptr) term.ragged = {a.ragged->batchSize, *jagged};
  if (a.exact) term.exact = {shaped(picked(a.exact->items)), a.exact->bits, std::nullopt, a.exact->kind};
  if (a.origin) term.origin = {a.origin->key, std::nullopt, a.origin->member};
  return term;
}

/// In floating point. The terms are of one shape, or plain numbers.
Tensor computedPair(Binary operation, const Term& a, const Term& b) {
  if (b.number) return computed(operation, a.values, *b.number);
  if (!a.number) return computed(operation, a.values, b.values);
  // In the other side's working type, as a number on the right would be.
  return computed(operation, broadcastTo(fullTensor(workingType(b.values), {}, *a.number), b.values.shape()), b.values);
}

Tensor compared(Binary comparison, Term a, Term b) {
  const auto left = a.exactValues();
  const auto right = b.exactValues();
  // Rounding keeps the order against any value that is itself exact, so only two large ones need the slow way.
  const bool isNarrow =
      (a.number || workingType(a.values) == DType::Float32) && (b.number || workingType(b.values) == DType::Float32);
  if (left && right && std::min(left->bits, right->bits) > exactBitsOf(isNarrow ? DType::Float32 : DType::Float64))
    return exactComparison(comparison, *left, *right);
  roundAsTorchDoes(a, b);
  roundAsTorchDoes(b, a);
  return computedPair(comparison, a, b);
}

}  // namespace

Term Term::ofNumber(double value) {
  Term term{{fullTensor(DType::Float64, {}, value)}, value};
  if (std::trunc(value) == value && std::abs(value) < 0x1p100) {
    term.exact = ExactIntegers::ofConstant(static_cast<WideInteger>(value));
    term.exact->kind = WholeKind::Real;
  }
  return term;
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
  if (list.as<Json::Array>()->empty()) throw Error(ErrorKind::Argument, "a list needs at least one number");
  std::vector<Tensor> items;
  std::vector<Tensor> exactItems;
  int bits = 0;
  WholeKind kind = WholeKind::Int64;
  for (const Json& json : *list.as<Json::Array>()) {
    const Term item = ofList(json);
    items.push_back(item.values);
    if (!item.exact) continue;
    exactItems.push_back(item.exact->items);
    bits = std::max(bits, item.exact->bits);
    kind = std::max(kind, item.exact->kind);
  }
  Term term{{stack(items, 0)}};
  term.isList = true;
  if (exactItems.size() == items.size()) term.exact = {stack(exactItems, 0), bits, std::nullopt, kind};
  return term;
}

Term Term::bestOf(const Tensor& floating, const std::optional<ExactIntegers>& exact, int operandBits,
                  std::size_t batchRank) {
  if (!exact) return {{floating, batchRank}};
  const bool mayBeRounded = std::max(exact->bits, operandBits) > exactBitsOf(floating.dtype());
  Term term = exact->constant ? ofInteger(*exact->constant)
                              : Term{{mayBeRounded ? narrowed(*exact, DType::Float64) : floating, batchRank}};
  term.exact = exact;
  return term;
}

std::optional<ExactIntegers> Term::exactValues() const { return exact ? exact : ExactIntegers::of(values); }

std::optional<DType> Term::typeInTorch() const {
  if (torchType || number || isList || exact) return torchType;
  return isFloating(values.dtype()) ? std::optional(values.dtype()) : std::nullopt;
}

void Term::requireNumbers() const {
  if (!text) return;
  const std::string what = origin ? formatKey(origin->key) + " is text"
                                  : fmt::format("no key is called {}, so it is text", text->at(0).dump());
  throw Error(ErrorKind::Argument, what + ", which only ==, !=, in, contains and len take, and only with other text");
}

Term Term::placedLike(const Evaluated& model) const {
  Term placed = *this;
  placed.ragged = model.ragged;
  placed.origin = model.origin;
  placed.reducedFrom = model.reducedFrom;
  return placed;
}

std::optional<DType> torchResultType(std::optional<DType> a, std::optional<DType> b) {
  const auto widened = [](DType dtype) { return itemBytes(dtype) == 1 ? DType::Float32 : dtype; };
  if (!a && !b) return std::nullopt;
  return promoted(widened(a ? *a : *b), widened(b ? *b : *a));
}

void roundAsTorchDoes(Term& constant, Term& other) {
  const auto dtype = other.typeInTorch();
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

Term spreadAlike(std::span<Term> terms) {
  for (const Term& term : terms) term.requireNumbers();
  const auto raggedSize = [](const Term& term) { return term.ragged ? term.values.elementCount() : -1; };
  if (const auto ragged = std::ranges::max_element(terms, {}, raggedSize); ragged->ragged) {
    for (Term& term : terms) {
      if (!term.number) spreadOverRagged(term, *ragged);
    }
    return *ragged;
  }
  const Term& batched = *std::ranges::max_element(terms, {}, &Term::batchRank);
  const std::size_t batchRank = batched.batchRank;
  Shape shape;
  for (const Term& term : terms) shape = broadcastShape(shape, term.shapeOfRow(0));
  shape = withLeading(shape, 0, leadingSizes(batched.values.shape(), batchRank));
  for (Term& term : terms) {
    if (!term.number) spreadOver(term, shape);
  }
  Term model = *std::ranges::max_element(terms, {}, [](const Term& term) {
    return std::tuple(!term.number, term.reducedFrom != nullptr, term.origin && term.origin->places,
                      term.origin.has_value());
  });
  model.batchRank = batchRank;
  return model;
}

Term combine(Binary operation, const Term& a, const Term& b) {
  if (a.text && b.text && (operation == Binary::Equal || operation == Binary::NotEqual))
    return operation == Binary::Equal ? textEquals(a, b) : transform(Unary::Not, textEquals(a, b));
  std::array sides{a, b};
  const Term model = spreadAlike(sides);
  const auto& [left, right] = sides;
  const std::size_t batchRank = model.batchRank;
  const auto x = left.exactValues();
  const auto y = right.exactValues();
  const Tensor floating =
      isComparison(operation) ? compared(operation, left, right) : computedPair(operation, left, right);
  Term result = x && y ? Term::bestOf(floating, exactResult(operation, *x, *y), std::max(x->bits, y->bits), batchRank)
                       : Term{{floating, batchRank}};
  if (a.number && b.number && !result.number) return Term::ofNumber(readNumber(floating));
  if (floating.dtype() != DType::Bool) result.torchType = torchResultType(a.typeInTorch(), b.typeInTorch());
  return result.placedLike(model);
}

Term combine(Bitwise operation, const Term& a, const Term& b) {
  const auto isTruth = [](const Term& term) { return term.values.dtype() == DType::Bool; };
  const auto isFlag = [&](const Term& term) { return isTruth(term) || term.number == 0 || term.number == 1; };
  if (isFlag(a) && isFlag(b) && (isTruth(a) || isTruth(b)))
    return combine(
        operation == Bitwise::Xor ? Binary::NotEqual : (operation == Bitwise::And ? Binary::And : Binary::Or), a, b);
  std::array sides{a, b};
  const Term model = spreadAlike(sides);
  const auto x = sides[0].exactValues();
  const auto y = sides[1].exactValues();
  const auto exact = x && y ? exactResult(operation, *x, *y) : std::nullopt;
  if (!exact) {
    throw Error(ErrorKind::Argument,
                "&, |, ^ and ~ take truths or integers, and bind tighter than a comparison; write (a > 1) & (b < 2)");
  }
  return Term::bestOf(narrowed(*exact, DType::Float64), exact, 0, model.batchRank).placedLike(model);
}

Term invert(const Term& a) {
  const DType dtype = a.values.dtype();
  if (dtype == DType::Bool) return transform(Unary::Not, a);
  const bool isUnsigned = info(dtype).kind == DTypeClass::Unsigned;
  return combine(Bitwise::Xor, a, Term::ofInteger(isUnsigned ? (WideInteger{1} << 8 * itemBytes(dtype)) - 1 : -1));
}

Term transform(Unary operation, const Term& a) {
  a.requireNumbers();
  const Tensor floating = computed(operation, a.values);
  const auto exact = a.exactValues();
  Term result = Term::bestOf(floating, exact ? exactResult(operation, *exact) : std::nullopt, 0, a.batchRank);
  if (a.number && !result.number) return Term::ofNumber(readNumber(floating));
  if (floating.dtype() != DType::Bool) result.torchType = torchResultType(a.typeInTorch());
  return result.placedLike(a);
}

Term subscript(const Term& a, const Index& index) {
  a.requireNumbers();
  if (a.ragged) return subscriptOfRagged(a, index);
  const Index complete = completeIndex(index, a.values.rank());
  const Tensor result = a.values[index];
  bool keepsRows = !gathersToFront(index);
  for (std::size_t i = 0; keepsRows && i < a.batchRank; ++i)
    keepsRows = std::holds_alternative<Slice>(complete[i]) && result.size(i) == a.values.size(i);
  Term picked{{result, keepsRows ? a.batchRank : 0}, std::nullopt, a.torchType, a.isList};
  if (a.exact) picked.exact = {a.exact->items[index], a.exact->bits, std::nullopt, a.exact->kind};
  picked.origin = a.origin;
  if (a.origin && a.origin->places) picked.origin->places = applyIndex(*a.origin->places, index);
  return picked;
}

}  // namespace tdscope
