#pragma once
#include "core/formats/layouts/known_layouts.h"

namespace tdscope {

// The ways back from a timeline, as KnownLayout::store. What the source holds beside its steps goes along.

[[nodiscard]] TensorDict storeArrays(const KeptSteps& kept);
[[nodiscard]] TensorDict storeWithEnds(const KeptSteps& kept);
[[nodiscard]] TensorDict storeTianshou(const KeptSteps& kept);
[[nodiscard]] TensorDict storeStableBaselines(const KeptSteps& kept);

// These take each episode's group whole, as it is stored.

/// Numbered from 0 again.
[[nodiscard]] TensorDict storeGroups(const KeptSteps& kept);
[[nodiscard]] TensorDict storeNumberedArrays(const KeptSteps& kept);
/// Under their own names, to which its lists of training and validation episodes refer.
[[nodiscard]] TensorDict storeRobomimic(const KeptSteps& kept);

}  // namespace tdscope
