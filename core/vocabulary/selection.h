#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "core/vocabulary/key.h"

namespace tdscope {

enum class ComplexPart : std::uint8_t { Magnitude, Real, Imaginary, Phase };

/// Part of a dataset, as plain data.
struct Selection {
  Key key;
  std::string index;
  bool filledOnly = false;                    ///< Leave out unfilled rows, before the index applies.
  bool oldestFirst = false;                   ///< Count a ring buffer's rows from the oldest, before the index applies.
  ComplexPart part = ComplexPart::Magnitude;  ///< What plots and statistics take of complex values.

  bool operator==(const Selection&) const = default;
};

/// What an action works on: a dataset, a sub-dict or a leaf; all of it or a slice; all keys or some.
struct Scope {
  Selection selection;
  std::vector<Key> keys;  ///< Relative to the selected dict. Empty means all.
};

}  // namespace tdscope
