#include "core/episodes/layouts/dreamer.h"

#include <boost/endian/conversion.hpp>
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>

#include "core/base/text.h"
#include "core/expression/computed.h"
#include "core/tensor/sources/generated.h"

namespace tdscope {
namespace {

constexpr std::string_view kStepIdKey = "stepid";

/// In base 62 and 22 digits, as in the name of a chunk.
std::string chunkIdText(std::uint64_t id) {
  constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string text(22, '0');
  for (auto digit = text.rbegin(); id > 0; id /= kDigits.size()) *digit++ = kDigits[id % kDigits.size()];
  return text;
}

/// The 16 bytes of the chunk's id and the 4 of the row, by which Dreamer finds a step again.
Tensor stepIdsOf(std::uint64_t chunk, std::int64_t count) {
  constexpr std::int64_t kBytesEach = 20;
  return generated(DType::UInt8, {count, kBytesEach}, [chunk](Range rows, std::span<std::byte> out) {
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      auto* bytes = reinterpret_cast<unsigned char*>(out.data()) + (row - rows.begin) * kBytesEach;
      boost::endian::store_big_u64(bytes + 8, chunk);
      boost::endian::store_big_u32(bytes + 16, static_cast<std::uint32_t>(row));
    }
  });
}

/// For each chunk, the place of its successor, if that is there. A name is TIME-ID-SUCCESSOR-LENGTH.
std::vector<std::optional<std::size_t>> successorsOf(const std::vector<StepGroup>& chunks) {
  std::map<std::string_view, std::size_t> byId;
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    const auto parts = split(chunks[i].name, '-');
    if (parts.size() != 4) continue;
    // One that was saved before it was full has been saved again.
    std::size_t& place = byId.try_emplace(parts[1], i).first->second;
    if (chunks[i].length > chunks[place].length) place = i;
  }
  std::vector<std::optional<std::size_t>> successors(chunks.size());
  std::vector<bool> isTaken(chunks.size());
  for (const auto& [id, place] : byId) {
    const auto next = byId.find(split(chunks[place].name, '-')[2]);
    if (next == byId.end() || isTaken[next->second]) continue;
    successors[place] = next->second;
    isTaken[next->second] = true;
  }
  return successors;
}

/// In the order of their names, which start with the local time. Where the clock was set back, a chunk still comes
/// after the one that it continues.
std::vector<StepGroup> inOrderOfWriting(const std::vector<StepGroup>& chunks) {
  const auto successors = successorsOf(chunks);
  std::vector<bool> waits(chunks.size());
  for (const auto& next : successors) {
    if (next) waits[*next] = true;
  }
  std::vector<StepGroup> ordered;
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    for (std::optional at = i; at && *at <= i && !waits[*at]; at = successors[*at]) {
      ordered.push_back(chunks[*at]);
      if (const auto next = successors[*at]) waits[*next] = false;
    }
  }
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    if (waits[i]) ordered.push_back(chunks[i]);  // their names lead in a circle
  }
  return ordered;
}

}  // namespace

Timeline joinChunks(const Node& root, const std::vector<StepGroup>& files) {
  const std::vector<StepGroup> chunks = inOrderOfWriting(files);
  Timeline timeline = joinGroups(root, {}, chunks);
  std::vector<std::int64_t> starts{0};
  for (const StepGroup& chunk : chunks) starts.push_back(saturatingAdd(starts.back(), chunk.length));
  const auto successors = successorsOf(chunks);
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    if (const auto next = successors[i]; next && *next > i)
      timeline.chunkJoins.push_back({starts[i + 1] - 1, starts[*next]});
  }
  return timeline;
}

std::int64_t dreamerVersionOf(const KeptSteps& kept) {
  if (const auto given = kept.dreamerVersion) {
    if (*given != 2 && *given != 3) throw Error(ErrorKind::Argument, "the version of Dreamer is 2 or 3");
    return *given;
  }
  const Steps& all = kept.all;
  if (all.leaf({std::string(kStepIdKey)}) != nullptr) return 3;
  // Version 2 has no action to put in an episode's first row, and version 3 none for its last. They store zeros.
  const auto acts = all.flag(kept.layout().roles->action);
  const auto actsWhere = [&](const std::optional<Tensor>& rows) {
    return acts && rows && readReals(reduced(Reduction::Any, computed(Binary::And, *acts, *rows), 0))[0] != 0;
  };
  const bool actsFirst = actsWhere(all.first());
  if (actsFirst != actsWhere(all.flag({"is_last"}))) return actsFirst ? 3 : 2;
  throw Error(ErrorKind::Argument,
              "its values do not tell whether a row's action led to its observation, as in Dreamer 2, or was taken "
              "from it, as in Dreamer 3; name the version (--dreamer 2 or 3)",
              kept.timeline.path);
}

Content filesOfDreamer(const KeptSteps& kept, const TensorDict& /*stored*/) {
  // Dreamer orders its files by name, and tells them apart by an id that must differ from those of other runs.
  const std::string time = fmt::format("{:%Y%m%dT%H%M%S}", localTime());
  std::random_device entropy;
  const std::uint64_t id = std::uniform_int_distribution<std::uint64_t>(1)(entropy);
  TensorDict files;
  if (dreamerVersionOf(kept) == 3) {
    TensorDict chunk = kept.steps;
    chunk.set({std::string(kStepIdKey)}, stepIdsOf(id, kept.ends.back()));
    files.adopt(fmt::format("{}F000000-{}-{}-{}.npz", time, chunkIdText(id), chunkIdText(0), kept.ends.back()), chunk);
    return {files};
  }
  for (std::size_t i = 0; i < kept.episodes.size(); ++i) {
    files.adopt(fmt::format("{}-{:016x}{:016d}-{}.npz", time, id, i, kept.episodes[i].length - 1),
                kept.steps[{kept.rowsOf(i)}]);
  }
  return {files};
}

}  // namespace tdscope
