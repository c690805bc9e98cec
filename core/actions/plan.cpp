#include "core/actions/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

std::string mappedShare(const std::vector<LeafVerdict>& leaves) {
  return fmt::format("{} of {}", formatCount(std::ranges::count_if(leaves, &LeafVerdict::isMapped)),
                     formatCount(std::ssize(leaves), "leaf", "leaves"));
}

}  // namespace

void Plan::settleBudget() {
  allocatedBytes = 0;
  for (const LeafVerdict& leaf : leaves) allocatedBytes = saturatingAdd(allocatedBytes, leaf.allocatedBytes);
  if (refusal || allocatedBytes <= room.bytes) return;
  refusal = fmt::format("this needs {} of {}, but {} allows only {}", formatBytes(allocatedBytes), place, room.limit,
                        formatBytes(room.bytes));
}

void Plan::warnOfOvercommit(std::int64_t apparentBytes) {
  if (refusal || apparentBytes <= room.bytes) return;
  warnings.push_back(fmt::format(
      "The sparse files span {}, but {} is {}. A program that writes into them through a mapping will crash "
      "with a bus error once that runs out.",
      formatBytes(apparentBytes), room.limit, formatBytes(room.bytes)));
}

void Plan::throwIfRefused() const {
  if (refusal) throw Error(ErrorKind::Refused, *refusal);
}

std::string Plan::summary() const {
  const std::string cost = allocatedBytes == 0 ? fmt::format("Takes no {}", place)
                                               : fmt::format("Takes {} of {}", formatBytes(allocatedBytes), place);
  return fmt::format("{} will be mapped. {}; {} {}.", mappedShare(leaves), cost, room.limit,
                     room.isKnown() ? "allows " + formatBytes(room.bytes) : "is not known");
}

Outcome Outcome::observe(Plan plan, DatasetPtr result, std::int64_t privateBytesBefore, const Job& job) {
  const std::int64_t change = privateMemoryBytes() - privateBytesBefore;
  std::vector<Tensor> tensors;
  for (const LeafVerdict& leaf : plan.leaves) tensors.push_back(resolveValues(*result, {leaf.key}));
  std::vector<Observation> observations = observeStorage(tensors, job);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    LeafVerdict& leaf = plan.leaves[i];
    leaf.observed = std::move(observations[i]);
    // Whether a file system maps new files shows only once there are some.
    const Storage claim = tensors[i].storage();
    if (!result->isTemporary && leaf.after.storage == StorageKind::Mapped && claim.kind == StorageKind::Streamed) {
      leaf.after.storage = claim.kind;
      leaf.reason = "streamed: " + claim.note;
    }
  }
  return {std::move(plan), std::move(result), change};
}

std::vector<std::string> Outcome::contradictions() const {
  std::vector<std::string> sentences;
  for (const LeafVerdict& leaf : plan.leaves) {
    if (!leaf.isContradicted()) continue;
    sentences.push_back(fmt::format("{} should be {}, but is {}: {}", formatKey(leaf.key),
                                    storageWord(leaf.after.storage), storageWord(leaf.observed->storage),
                                    leaf.observed->evidence));
  }
  return sentences;
}

std::string Outcome::summary() const {
  return fmt::format("{} mapped, as checked against the kernel. Private memory changed by {}{}.",
                     mappedShare(plan.leaves), privateByteChange < 0 ? "" : "+", formatBytes(privateByteChange));
}

}  // namespace tdscope
