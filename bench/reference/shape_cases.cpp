// The same operations on a dict, and mapped over a plain nested map.

#include <map>

#include "bench/reference/fixtures.h"
#include "bench/reference/harness.h"
#include "core/container/apply.h"
#include "core/container/batch.h"
#include "core/container/tensor_shapes.h"

namespace tdscope::bench {
namespace {

template <typename Held>
struct Tree {
  std::optional<Held> leaf;
  std::map<std::string, Tree> children;
};

template <typename Function>
auto mapTree(const Tree<Tensor>& tree, const Function& function) -> Tree<decltype(function(*tree.leaf))> {
  Tree<decltype(function(*tree.leaf))> result;
  if (tree.leaf) result.leaf = function(*tree.leaf);
  for (const auto& [name, child] : tree.children)
    result.children.emplace_hint(result.children.end(), name, mapTree(child, function));
  return result;
}

template <typename Piece>
const Piece& lastPiece(const Piece& whole) {
  return whole;  // NOLINT(bugprone-return-const-ref-from-parameter): the caller holds the result that it checks
}
template <typename Piece>
const Piece& lastPiece(const std::vector<Piece>& pieces) {
  return pieces.back();
}

/// `operation` takes a dict or a tensor, and the shape that the batch [12] gives it.
template <typename Operation>
void definePair(const std::string& name, const Shape& shape, float last, Operation operation) {
  const std::vector<std::pair<Key, Shape>> leaves{
      {{"a", "b"}, {3, 4, 1}}, {{"a", "c", "d"}, {3, 4, 5, 6}}, {{"c"}, {3, 4, 1}}};
  define(name + "_pytree", [=] {
    Tree<Tensor> tree;
    for (const auto& [key, leafShape] : leaves) {
      Tree<Tensor>* branch = &tree;
      for (const std::string& part : key) branch = &branch->children[part];
      branch->leaf = counting(leafShape);
    }
    return Case{[=] { return mapTree(tree, operation); },
                [=](const auto& result) {
                  return lastOf(lastPiece(*result.children.at("a").children.at("c").children.at("d").leaf), shape) ==
                         last;
                }};
  });
  define(name + "_td", [=] {
    TensorDict dict({3, 4}, {});
    for (const auto& [key, leafShape] : leaves) dict.set(key, counting(leafShape));
    return Case{[=] { return operation(dict); },
                [=](const auto& result) {
                  return lastOf(lastPiece(result).tensor({"a", "c", "d"}), shape) == last;
                }};
  });
}

Shape asTwelve(const Tensor& tensor) { return withLeading(tensor.shape(), 2, {12}); }
Shape asTwelve(const TensorDict& /*dict*/) { return {12}; }

}  // namespace

void defineShapeCases() {
  definePair("reshape", {12, 5, 6}, 359, [](const auto& x) { return reshape(x, asTwelve(x)); });
  definePair("view", {12, 5, 6}, 359, [](const auto& x) { return view(x, asTwelve(x)); });
  definePair("unbind", {4, 5, 6}, 359, [](const auto& x) { return unbind(x, 0); });
  definePair("split", {2, 4, 5, 6}, 359, [](const auto& x) { return split(x, std::array<std::int64_t, 2>{1, 2}, 0); });
  definePair("add", {3, 4, 5, 6}, 360, [](const auto& x) { return x + 1; });
}

}  // namespace tdscope::bench
