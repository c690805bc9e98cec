#pragma once
#include "core/episodes/layouts/kept_steps.h"
#include "core/episodes/layouts/known_layouts.h"

namespace tdscope {

// The ways back from a timeline, as KnownLayout::store. What the source holds beside its steps goes along.

[[nodiscard]] inline TensorDict storeSteps(const KeptSteps& kept) { return kept.steps; }
[[nodiscard]] TensorDict storeArrays(const KeptSteps& kept);
[[nodiscard]] TensorDict storeWithEnds(const KeptSteps& kept);
[[nodiscard]] TensorDict storeStableBaselines(const KeptSteps& kept);

// These take each episode's group whole, as it is stored, with any derived entries.

/// Numbered from 0 again.
[[nodiscard]] TensorDict storeGroups(const KeptSteps& kept);
[[nodiscard]] TensorDict storeNumberedArrays(const KeptSteps& kept);
/// Under their own names, unless that would change their order. Its lists of training and validation episodes follow.
[[nodiscard]] TensorDict storeRobomimic(const KeptSteps& kept);

// As Owner::files.

inline constexpr std::string_view kMinariMetadataFile = "metadata.json";

/// A dataset's folder, with the totals in its metadata. Blocks.
[[nodiscard]] Content filesOfMinari(const KeptSteps& kept, const TensorDict& stored);
/// A file for each of its groups.
[[nodiscard]] Content filesOfEpisodes(const KeptSteps& kept, const TensorDict& stored);

}  // namespace tdscope
