#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/vocabulary/tensors/key.h"

namespace tdscope {

enum class LossKind : std::uint8_t {
  Data,  ///< An entry, values, rows, their order or their boundaries. It stops a write, unless it is allowed.
  Form,  ///< A class, a batch size, a dtype that is widened, or what lies beside the tree. It is reported.
};

/// Something that an output lacks of its source.
struct Loss {
  Key key;
  LossKind kind = LossKind::Data;
  std::string reason;  ///< What is lost, in the plural: "damaged entries".
  std::string detail;
};

using Losses = std::vector<Loss>;

[[nodiscard]] bool losesData(const Losses& losses);
void addLosses(Losses& losses, const Losses& more);
/// A line for each reason of that kind: "HDF5 attributes: a (units), b (scale) and 3 more".
[[nodiscard]] std::vector<std::string> listLosses(const Losses& losses, LossKind kind);
/// A sentence for each reason of that kind.
[[nodiscard]] std::vector<std::string> describeLosses(const Losses& losses, LossKind kind);
/// Of the kind Lossy. After its first line, its cause has the lines of listLosses().
[[nodiscard]] Error refusalToLose(const Losses& losses);

/// What there is to know of an output.
struct Caveats {
  Losses losses;
  std::vector<std::string> warnings;  ///< Of all else, such as a guess that it rests on.

  /// All of it as sentences, the losses of data first.
  [[nodiscard]] std::vector<std::string> sentences() const;
  void add(const Caveats& more);
};

}  // namespace tdscope
