#pragma once
#include <cstddef>
#include <tuple>
#include <type_traits>

namespace tdscope {

// C++20 cannot list a struct's fields. But it can tell how many initialisers an aggregate takes, and bind that many
// names to it. So a struct that travels names its fields once, in its declaration.

/// Stands for an initialiser of any type. It is never evaluated.
struct AnyField {
  template <typename Field>
  operator Field() const;
};

template <typename Aggregate, typename... Counted>
consteval std::size_t countFields() {
  if constexpr (requires { Aggregate{Counted{}..., AnyField{}}; }) {
    return countFields<Aggregate, Counted..., AnyField>();
  } else {
    return sizeof...(Counted);
  }
}

/// Calls `visit` with all the fields of an aggregate that has no base class. A wrong count fails to compile.
template <typename Aggregate, typename Visit>
void visitFields(Aggregate& value, Visit& visit) {
  constexpr std::size_t kCount = countFields<std::remove_const_t<Aggregate>>();
  static_assert(kCount <= 15, "group some of these fields in a struct of their own");
  if constexpr (kCount == 1) {
    auto& [a] = value;
    visit(a);
  } else if constexpr (kCount == 2) {
    auto& [a, b] = value;
    visit(a, b);
  } else if constexpr (kCount == 3) {
    auto& [a, b, c] = value;
    visit(a, b, c);
  } else if constexpr (kCount == 4) {
    auto& [a, b, c, d] = value;
    visit(a, b, c, d);
  } else if constexpr (kCount == 5) {
    auto& [a, b, c, d, e] = value;
    visit(a, b, c, d, e);
  } else if constexpr (kCount == 6) {
    auto& [a, b, c, d, e, f] = value;
    visit(a, b, c, d, e, f);
  } else if constexpr (kCount == 7) {
    auto& [a, b, c, d, e, f, g] = value;
    visit(a, b, c, d, e, f, g);
  } else if constexpr (kCount == 8) {
    auto& [a, b, c, d, e, f, g, h] = value;
    visit(a, b, c, d, e, f, g, h);
  } else if constexpr (kCount == 9) {
    auto& [a, b, c, d, e, f, g, h, i] = value;
    visit(a, b, c, d, e, f, g, h, i);
  } else if constexpr (kCount == 10) {
    auto& [a, b, c, d, e, f, g, h, i, j] = value;
    visit(a, b, c, d, e, f, g, h, i, j);
  } else if constexpr (kCount == 11) {
    auto& [a, b, c, d, e, f, g, h, i, j, k] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k);
  } else if constexpr (kCount == 12) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k, l);
  } else if constexpr (kCount == 13) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k, l, m);
  } else if constexpr (kCount == 14) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
  } else if constexpr (kCount == 15) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);
  }
}

}  // namespace tdscope
