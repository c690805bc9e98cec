#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/memory.h"
#include "core/vocabulary/catalog.h"
#include "core/vocabulary/loss.h"

namespace tdscope {

/// The same action in Python, ready to paste. It is one line, or empty where there is no such line.
struct Equivalents {
  std::string python;
  std::vector<std::string> differences;  ///< Where Python would behave otherwise, or why the line is empty.
};

struct LeafState {
  std::string device;
  DType dtype = DType::Float32;
  StorageKind storage = StorageKind::None;
};

/// What an action will do to one leaf and, once it has run, what it was seen to do.
struct LeafVerdict {
  Key key;
  LeafState before;
  LeafState after;
  std::int64_t allocatedBytes = 0;
  std::string reason;
  bool isElsewhere = false;  ///< Its bytes do not come from the plan's place, and a warning says where they do.
  std::optional<Observation> observed;

  [[nodiscard]] bool isContradicted() const { return observed && observed->storage != after.storage; }
  /// As observed or, before the run, as predicted.
  [[nodiscard]] bool isMapped() const { return (observed ? observed->storage : after.storage) == StorageKind::Mapped; }
};

/// For a leaf on the meta device.
[[nodiscard]] Error lackOfValues(const Key& key);

/// An action as it is shown before anything happens.
struct Plan {
  Catalog preview;                  ///< The result's structure, shapes and dtypes, with no values.
  std::vector<LeafVerdict> leaves;  ///< In the order of preview.leaves().
  std::int64_t allocatedBytes = 0;
  std::string place;  ///< Where those bytes come from: "private memory".
  Headroom room;
  Caveats caveats;
  std::optional<std::string> refusal;  ///< Why the action cannot run, whatever loss is allowed.
  bool allowsLoss = false;
  Equivalents equivalents;

  /// Totals the leaves, and refuses what does not fit.
  void settleBudget();
  /// Warns if writing into the holes of a result of `apparentBytes` could fill the disk.
  void warnOfOvercommit(std::int64_t apparentBytes);
  [[nodiscard]] bool stopsAtLoss() const { return !allowsLoss && losesData(caveats.losses); }
  /// Also if it stops at a loss.
  void throwIfRefused() const;
  /// "11 of 12 leaves will be mapped. Takes 2 GiB of private memory; free memory allows 21 GiB."
  [[nodiscard]] std::string summary() const;
  /// "11 of 12 leaves"
  [[nodiscard]] std::string mappedShare() const;
  /// Once it has run: a sentence for each leaf whose observed storage is not the predicted one.
  [[nodiscard]] std::vector<std::string> contradictions() const;
  [[nodiscard]] bool isValid() const { return leaves.size() == preview.leaves().size(); }
};

}  // namespace tdscope
