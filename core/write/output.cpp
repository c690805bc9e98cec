#include "core/write/output.h"

#include <fmt/format.h>

#include <map>
#include <thread>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/open/open.h"
#include "core/tensor/transfer.h"
#include "core/write/cast_losses.h"
#include "core/write/source_losses.h"
#include "core/write/source_watch.h"

namespace tdscope {
namespace {

Destination destinationOf(const Dataset& source, const Output& output, const OutputPlace& place) {
  return {place.path, output.writer->format.kind, source.protectedPath(), place.replacesFile};
}

/// Finds a leaf's origin, though a format may have joined its key's names.
class Origins {
 public:
  explicit Origins(const std::vector<Leaf>& leaves) : m_leaves(leaves) {}

  const Tensor& of(const Leaf& leaf, std::size_t place) {
    if (place < m_leaves.size() && m_leaves[place].key == leaf.key) return m_leaves[place].values;
    for (std::size_t i = m_byName.empty() ? 0 : m_leaves.size(); i < m_leaves.size(); ++i) {
      for (const char* separator : {"/", "."}) m_byName.emplace(join(m_leaves[i].key, separator), &m_leaves[i].values);
    }
    const auto found = m_byName.find(join(leaf.key, "/"));
    return found != m_byName.end() ? *found->second : leaf.values;
  }

 private:
  const std::vector<Leaf>& m_leaves;
  std::map<std::string, const Tensor*> m_byName;
};

std::string reasonFor(const Output& output, const Tensor& origin, const Tensor& values, bool isMapped) {
  if (!isMapped) return "streamed: the format stores it in pieces";
  if (output.isBlank) {
    return fmt::format("mapped to a new {} file of {}", output.content.reservesSpace ? "reserved" : "sparse",
                       formatBytes(values.byteSize()));
  }
  const std::string cast = origin.dtype() == values.dtype() ? "" : fmt::format(" as {}", dtypeName(values.dtype()));
  return "mapped to a new file: the values are copied there" + cast;
}

void addLeafVerdicts(Plan& plan, const Output& output, const Fitted& fitted, const std::string& path, const Job& job) {
  Origins origins(output.origins);
  std::vector<Tensor> blanks;
  for (const Leaf& leaf : leavesOf(fitted.dict)) {
    job.checkpoint();
    const Tensor& values = leaf.values;
    const Tensor& origin = origins.of(leaf, blanks.size());
    const Storage before = origin.storage();
    if (before.kind == StorageKind::None && !output.isBlank) throw lackOfValues(leaf.key);
    const bool isMapped = !fitted.streamed.contains(leaf.key);
    const std::int64_t blankBytes = output.content.reservesSpace ? values.byteSize() : 0;
    plan.leaves.push_back({leaf.key,
                           {before.device, origin.dtype(), before.kind},
                           {output.isBlank ? "cpu" : "disk:" + path, values.dtype(),
                            isMapped ? StorageKind::Mapped : StorageKind::Streamed},
                           output.isBlank ? blankBytes : fitted.leastBytes.value_or(storedByteSize(values)),
                           reasonFor(output, origin, values, isMapped)});
    blanks.push_back(Tensor::meta(values.dtype(), values.shape()));
  }
  plan.preview = catalogOf(withLeaves(fitted.dict, blanks), kPreviewOptions);
}

/// Leaves writeStaged() with nothing in place.
struct SourceChanged {
  Loss loss;
};

/// Throws SourceChanged, unless it `acceptsChange`.
PlannedOutput writeOnce(const Dataset& source, const Output& output, const OutputPlace& place, bool acceptsChange,
                        const Job& job) {
  PlannedOutput planned = planOutput(source, output, place, false, job);
  Plan& plan = planned.plan;
  plan.throwIfRefused();  // before any scan
  Losses& losses = plan.caveats.losses;
  const SourceWatch watch(source, output.isBlank ? std::vector<Leaf>() : leavesOf(output.content.dict), job);
  const std::optional<Loss> staleness = watch.changeSinceOpening();
  if (staleness && !acceptsChange) throw SourceChanged{*staleness};

  const double checking = output.casts.empty() ? 0 : 1;
  addLosses(losses, lossesOfCasts(output.origins, output.casts, job.part(checking, 3)));
  addLosses(losses, lossesToCorruption(source, output.readWhole, job.part(0, 1)));
  plan.throwIfRefused();
  writeStaged(destinationOf(source, output, place), job, [&](const std::string& staged) {
    try {
      planned.fitted.write(staged, job.part(3 - checking, 3));
    } catch (const Error& error) {
      // A file that is being written again is cut short for a while.
      const auto change = acceptsChange || error.file().starts_with(staged) ? std::nullopt : watch.change();
      if (change) throw SourceChanged{{{}, LossKind::Data, change->reason, error.what()}};
      throw;
    }
    const std::optional<Loss> change = staleness || output.isBlank ? staleness : watch.change();
    if (change && !acceptsChange) throw SourceChanged{*change};
    if (change) losses.push_back(*change);
  });
  return planned;
}

/// The dataset as it is now. One that is only made of another's views cannot be read again, and stays as it is.
DatasetPtr readAgain(const Dataset& source, const Job& job) {
  if (source.path.empty() || source.isTemporary || source.shared) return std::make_shared<const Dataset>(source);
  return openDataset(source.path, job.part(0, 1), source.options);
}

}  // namespace

PlannedOutput planOutput(const Dataset& source, const Output& output, const OutputPlace& place, bool checksCasts,
                         const Job& job) {
  PlannedOutput planned{{.place = "disk space", .caveats = output.caveats, .allowsLoss = place.allowsLoss},
                        {output.content.dict}};
  Plan& plan = planned.plan;
  try {
    plan.room = diskHeadroom(place.path);
    planned.fitted = output.writer->fit(output.content);
    checkDestination(destinationOf(source, output, place));
  } catch (const Error& error) {
    plan.refusal = error.what();
  }
  plan.caveats.add(planned.fitted.caveats);
  addLeafVerdicts(plan, output, planned.fitted, place.path, job);
  plan.settleBudget();
  if (!planned.fitted.leastBytes) plan.warnOfOvercommit(plan.preview.totalsOf(0).bytes);
  if (checksCasts && !plan.refusal) addLosses(plan.caveats.losses, lossesOfCasts(output.origins, output.casts, job));
  return planned;
}

PlannedOutput writeOutput(const Dataset& source, Output output, RemakeOutput remake, const OutputPlace& place,
                          const Job& job) {
  constexpr int kAttempts = 4;
  constexpr std::chrono::milliseconds kPause(200);
  DatasetPtr current;
  bool acceptsChange = false;
  for (int attempt = 1;; ++attempt) {
    Loss change;
    try {
      return writeOnce(current ? *current : source, output, place, acceptsChange, job);
    } catch (const SourceChanged& changed) {
      change = changed.loss;
    }
    std::this_thread::sleep_for(kPause * (attempt - 1));
    job.checkpoint();
    std::optional<Output> again;
    try {
      const DatasetPtr fresh = attempt < kAttempts ? readAgain(source, job) : nullptr;
      again = fresh ? remake(*fresh) : std::nullopt;
      if (again) current = fresh;
    } catch (const Error&) {
      if (attempt + 1 < kAttempts) continue;  // it may be whole again soon
    }
    if (!again && !place.allowsLoss) throw refusalToLose({change});
    acceptsChange = place.allowsLoss && (!again || attempt + 1 == kAttempts);
    if (again) output = std::move(*again);
  }
}

bool takesMostOf(const Dataset& source, const std::vector<Key>& keys, const Node& part) {
  std::int64_t bytes = 0;
  for (const Key& key : keys) bytes = saturatingAdd(bytes, totalsOf(source.root.at(key)).bytes);
  return totalsOf(part).bytes >= bytes / 2;
}

}  // namespace tdscope
