#include "core/episodes/saving/save_episodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/base/file.h"
#include "core/episodes/layouts/boundaries.h"
#include "core/episodes/layouts/known_layouts.h"
#include "core/episodes/layouts/torchrl_steps.h"
#include "core/expression/computed.h"
#include "core/formats/torchrl/checkpoint_writer.h"
#include "core/views/pictures/encoded_pictures.h"
#include "core/write/output.h"
#include "core/write/source_losses.h"

namespace tdscope {
namespace {

/// Null for TorchRL's own.
const KnownLayout* otherLayoutOf(const Dataset& steps) {
  const KnownLayout* known = steps.layout.isTimeline() ? &knownLayouts()[steps.layout.place] : nullptr;
  return known != nullptr && (known->store != nullptr || known->names) ? known : nullptr;
}

/// The one that writes what the source is, if that is all that its library needs to load it.
const Writer* writerOfSource(const Dataset& source, const Owner& owner) {
  if (source.path.empty() || !source.episodeFileSuffix.empty()) return nullptr;
  if (!owner.fileBeside.empty() && fileStatus(parentPath(source.path) + "/" + std::string(owner.fileBeside)))
    return nullptr;
  if (source.writer == &kZarr2Writer) return source.writer;
  const Writer* writer = findWriter(source.path);
  const bool isOtherFolder = writer == &kMemmapWriter && source.memmapPath.empty();
  return isOtherFolder || writer == nullptr || writer->format.holdsOneLeaf ? nullptr : writer;
}

Loss lossOfOwner(const Owner& owner) {
  const std::string_view suffix = owner.writer != nullptr ? owner.writer->format.suffixes[0] : "";
  const std::string remedy = owner.writer == nullptr
                                 ? "it loads only its own pickles; save a TorchRL checkpoint instead"
                             : suffix.empty() ? "name a folder instead"
                                              : fmt::format("end the name in {} instead", suffix);
  return {{}, LossKind::Data, fmt::format("the form that {} loads", owner.name), remedy};
}

TensorDict withPicturesDecoded(const TensorDict& dict, const Key& at) {
  return dict.transformed(dict.batchSize(), [&](const Entry& entry) -> Node {
    const Key key = childKey(at, entry.name);
    if (const auto* inner = entry.node.as<TensorDict>()) return withPicturesDecoded(*inner, key);
    const bool hasRows = entry.node.as<Jagged>() != nullptr || entry.node.shape().value_or(Shape()).size() == 2;
    return hasRows && holdsEncodedPictures(entry.node) ? decodedLazily(entry.node, key) : entry.node;
  });
}

struct EpisodesOutput {
  Output output;
  std::int64_t episodes = 0;
  std::int64_t steps = 0;
  std::string loading;  ///< Empty for the writer's own.
};

EpisodesOutput asTransitions(KeptSteps& kept, const EpisodeSaving& how) {
  Output output{.writer = &treeWriterFor(kept.destination, &kCheckpointWriter),
                .caveats = {lossesBesideTree(kept.timeline, {{}})}};
  TensorDict all = *kept.all.root().as<TensorDict>();
  if (const KnownLayout* known = otherLayoutOf(kept.timeline); known != nullptr && known->conventions.encodesPictures)
    all = withPicturesDecoded(all, {});
  const TensorDict& dict = output.content.dict = underTorchRlKeys(kept, all, output.caveats.losses);
  const std::int64_t steps = dict.batchSize()[0];
  // One of a single step may have gone with that step.
  const double ends =
      readReals(reduced(Reduction::Sum, reduced(Reduction::Any, dict.tensor({"next", "done"}), 1), 0))[0];
  if (output.writer->recordsRows) output.content.rows.filledRows = steps;
  if (how.capacity && output.writer == &kCheckpointWriter) setCapacity(output.content, *how.capacity);
  return {std::move(output), std::min(static_cast<std::int64_t>(ends), std::ssize(kept.episodes)), steps};
}

EpisodesOutput inOwnLayout(KeptSteps& kept, const KnownLayout& known) {
  if (known.store == nullptr) {
    throw Error(ErrorKind::Refused,
                fmt::format("{} cannot be written again; save a TorchRL checkpoint instead", known.name),
                kept.timeline.path);
  }
  const Owner& owner = known.owner;
  const Writer* asSource = writerOfSource(kept.source(), owner);
  if (asSource != nullptr && !asSource->takes(kept.destination)) asSource = nullptr;
  const bool isOwners = owner.writer != nullptr && owner.writer->takes(kept.destination) &&
                        (asSource == nullptr || owner.files == nullptr);
  Output output{.writer = isOwners ? owner.writer : &treeWriterFor(kept.destination, asSource),
                .caveats = {lossesBesideTree(kept.source(), {{}})}};
  Losses& losses = output.caveats.losses;
  if (!isOwners && asSource == nullptr && !owner.name.empty()) losses.push_back(lossOfOwner(owner));

  const bool takesGroups =
      kept.layout().groupNames && !kept.layout().groupNames->empty() && known.conventions.timing == Timing::Departure;
  if (!takesGroups) markBoundaries(kept, losses);
  TensorDict stored = known.store(kept);
  for (const Unshown& each : kept.timeline.unshown) {
    if (!each.isEntry || takesGroups || each.key.empty()) continue;
    losses.push_back(each.asLoss());
    stored.erase(each.key);  // its rows are no longer those of the steps
  }
  output.content = isOwners && owner.files != nullptr ? owner.files(kept, stored) : Content{stored};
  return {std::move(output), std::ssize(kept.episodes), kept.ends.back(),
          isOwners && owner.loading != nullptr ? owner.loading(stored) : ""};
}

EpisodesOutput outputOfEpisodes(const EpisodeSet& set, const std::vector<std::size_t>& places,
                                const std::string& destination, const EpisodeSaving& how) {
  std::vector<Episode> episodes;
  episodes.reserve(places.size());
  for (const std::size_t place : places) episodes.push_back(set.episodes[place]);
  KeptSteps kept(set.dataset, set.steps, std::move(episodes));
  kept.destination = destination;
  kept.dreamerVersion = how.dreamerVersion;
  for (const Episode& episode : kept.episodes) {
    if (std::string name = groupNameOf(set, episode); !name.empty()) kept.groups.push_back(std::move(name));
  }
  const KnownLayout* known = how.keepsLayout ? otherLayoutOf(set.dataset) : nullptr;
  EpisodesOutput made = known != nullptr ? inOwnLayout(kept, *known) : asTransitions(kept, how);
  if (how.capacity && made.output.writer != &kCheckpointWriter)
    throw Error(ErrorKind::Argument, "only a TorchRL checkpoint, which is a folder, has a capacity", destination);
  if (takesMostOf(set.dataset, {{}}, kept.steps)) made.output.readWhole = {{}};
  return made;
}

/// Where the same episodes are in a later list of the same dataset; empty unless all are still there, unchanged.
std::optional<std::vector<std::size_t>> placesAfterChange(const EpisodeSet& before,
                                                          const std::vector<std::size_t>& places,
                                                          const EpisodeSet& after) {
  std::vector<std::size_t> found;
  for (const std::size_t place : places) {
    const Episode old = before.episodes[place];
    const auto start = after.steps.positionOf(before.steps.storedIndex(old.first()));
    found.push_back(start ? after.episodes.placeFrom(*start) : after.episodes.size());
    if (found.back() == after.episodes.size()) return std::nullopt;
    const Episode now = after.episodes[found.back()];
    const bool isSame = now.length == old.length && now.ending == old.ending &&
                        std::bit_cast<std::uint64_t>(now.totalReturn) == std::bit_cast<std::uint64_t>(old.totalReturn);
    if (now.first() != *start || now.idBits != old.idBits || !isSame) return std::nullopt;
  }
  return found;
}

}  // namespace

std::optional<std::string> suffixOfOwnLayout(const Dataset& steps) {
  const KnownLayout* known = otherLayoutOf(steps);
  if (known == nullptr || known->store == nullptr) return std::nullopt;
  const Dataset& source = *steps.layout.stored;
  const Owner& owner = known->owner;
  if (const Writer* own = writerOfSource(source, owner)) {
    const std::string suffix = fileExtension(source.path);
    return std::string(own != &kMemmapWriter && std::ranges::count(own->format.suffixes, suffix) > 0
                           ? suffix
                           : own->format.suffixes[0]);
  }
  if (owner.writer == nullptr && !owner.name.empty()) return std::nullopt;
  return std::string((owner.writer != nullptr ? *owner.writer : kHdf5Writer).format.suffixes[0]);
}

bool isOfDreamer(const Dataset& steps) {
  const KnownLayout* known = otherLayoutOf(steps);
  return known != nullptr && known->conventions.timing == Timing::Arrival;
}

SavedEpisodes saveEpisodes(const EpisodeSet& set, const std::vector<std::size_t>& places,
                           const std::string& destination, const EpisodeSaving& how, const Job& job) {
  const EpisodesOutput made = outputOfEpisodes(set, places, destination, how);
  const auto remake = [&](const Dataset& changed) -> std::optional<Output> {
    const EpisodeTable table(changed, {.joinsById = set.joinsById}, nullptr, false, job.part(0, 1));
    const auto moved = placesAfterChange(set, places, table.all());
    return moved ? std::optional(outputOfEpisodes(table.all(), *moved, destination, how).output) : std::nullopt;
  };
  const PlannedOutput written = writeOutput(set.dataset, made.output, remake, {destination, how.allowsLoss}, job);
  return {.caveats = written.plan.caveats,
          .episodes = made.episodes,
          .steps = made.steps,
          .loading = made.loading.empty() ? written.fitted.loading : made.loading};
}

}  // namespace tdscope
