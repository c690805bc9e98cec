#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/vocabulary/results/statistics.h"
#include "core/vocabulary/selection.h"

namespace tdscope {

inline constexpr std::size_t kMostQuantiles = 101;
/// Of channels, times the quantiles of each if there are any.
inline constexpr std::int64_t kMostProfileNumbers = 1 << 20;

struct Profile {
  Statistics statistics;
  std::vector<double> quantiles;  ///< Of the finite values; empty if there are none.
};

struct ProfileOptions {
  std::optional<std::int64_t> axis;  ///< A negative one counts from the last.
  std::vector<double> quantiles;     ///< From 0 to 1.
  std::string mask;                  ///< An expression over the dataset's keys. Only where it is true do values count.

  [[nodiscard]] bool isPlain() const { return !axis && quantiles.empty() && mask.empty(); }
};

struct LeafProfile {
  std::size_t place = 0;  ///< As in ScannedLeaf, with stacked views.
  Profile whole;
  std::vector<Profile> channels;  ///< For each position along the axis.
  std::string skipped;            ///< Why the axis or the mask does not apply to it.
  std::string error;              ///< Set if it could not be read.
};

/// Of each leaf under the selection. For a lone leaf, what would skip it is an error.
struct ProfileRequest {
  using Answer = std::vector<LeafProfile>;

  Selection selection;
  ProfileOptions options;
  bool channelsOnly = false;  ///< The whole is then left empty, which halves the work.
};

}  // namespace tdscope
