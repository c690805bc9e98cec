#pragma once
#include <boost/container/small_vector.hpp>

#include <cstddef>

namespace tdscope {

/// A vector with room for `Inline` items inside itself, so that shapes and views need no allocation.
template <typename T, std::size_t Inline>
using SmallVector = boost::container::small_vector<T, Inline>;

}  // namespace tdscope
