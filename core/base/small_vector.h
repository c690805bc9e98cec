#pragma once
#include <boost/container/small_vector.hpp>

#include <cstddef>
#include <span>

namespace tdscope {

/// A vector with room for `Inline` items inside itself, so that shapes and views need no allocation.
template <typename T, std::size_t Inline>
using SmallVector = boost::container::small_vector<T, Inline>;

/// Boost 1.74's iterators do not say that they are contiguous, so std::span does not take its vectors directly.
template <typename T, std::size_t Inline>
[[nodiscard]] std::span<const T> spanOf(const SmallVector<T, Inline>& items) {
  return {items.data(), items.size()};
}

}  // namespace tdscope
