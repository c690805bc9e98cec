#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/rows.h"
#include "core/vocabulary/tensors/key.h"

namespace tdscope {

enum class ComplexPart : std::uint8_t { Magnitude, Real, Imaginary, Phase };

/// Part of a dataset, as plain data.
struct Selection {
  Key key;
  std::string index;
  std::optional<RowChoice> rows;  ///< What the index applies to. By default, the rows as the dataset was opened.
  ComplexPart part = ComplexPart::Magnitude;  ///< What plots and statistics take of complex values.

  bool operator==(const Selection&) const = default;
};

/// What an action works on: a dataset, a sub-dict or a leaf; all of it or a slice; all keys or some.
struct Scope {
  Selection selection;
  std::vector<Key> keys;  ///< Relative to the selected dict. Empty means all.
};

}  // namespace tdscope
