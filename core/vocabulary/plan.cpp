#include "core/vocabulary/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {

Error lackOfValues(const Key& key) {
  return {ErrorKind::Unavailable,
          "is on the meta device, so it has no values to move; Create like gives it storage",
          {},
          formatKey(key)};
}

void Plan::settleBudget() {
  allocatedBytes = 0;
  for (const LeafVerdict& leaf : leaves)
    allocatedBytes = saturatingAdd(allocatedBytes, leaf.isElsewhere ? 0 : leaf.allocatedBytes);
  if (refusal || allocatedBytes <= room.bytes) return;
  refusal = fmt::format("this needs {} of {}, but {} allows only {}", formatBytes(allocatedBytes), place, room.limit,
                        formatBytes(room.bytes));
}

void Plan::warnOfOvercommit(std::int64_t apparentBytes) {
  if (refusal || apparentBytes <= room.bytes) return;
  caveats.warnings.push_back(fmt::format(
      "The sparse files span {}, but {} is {}. A program that writes into them through a mapping will crash "
      "with a bus error once that runs out.",
      formatBytes(apparentBytes), room.limit, formatBytes(room.bytes)));
}

void Plan::throwIfRefused() const {
  if (refusal) throw Error(ErrorKind::Refused, *refusal);
  if (stopsAtLoss()) throw refusalToLose(caveats.losses);
}

std::string Plan::summary() const {
  const std::string cost = allocatedBytes == 0 ? fmt::format("Takes no {}", place)
                                               : fmt::format("Takes {} of {}", formatBytes(allocatedBytes), place);
  return fmt::format("{} will be mapped. {}; {} {}.", mappedShare(), cost, room.limit,
                     room.isKnown() ? "allows " + formatBytes(room.bytes) : "is not known");
}

std::string Plan::mappedShare() const {
  return fmt::format("{} of {}", formatCount(std::ranges::count_if(leaves, &LeafVerdict::isMapped)),
                     formatCount(std::ssize(leaves), "leaf", "leaves"));
}

std::vector<std::string> Plan::contradictions() const {
  std::vector<std::string> sentences;
  for (const LeafVerdict& leaf : leaves) {
    if (!leaf.isContradicted()) continue;
    sentences.push_back(fmt::format("{} should be {}, but is {}: {}", formatKey(leaf.key),
                                    storageWord(leaf.after.storage), storageWord(leaf.observed->storage),
                                    leaf.observed->evidence));
  }
  return sentences;
}

}  // namespace tdscope
