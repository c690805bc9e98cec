#pragma once
#include "core/episodes/layouts/kept_steps.h"

namespace tdscope {

/// The state of a full buffer of the source's class, as save_hdf5() has it, whether the source was that or a pickle.
/// Priorities go with their steps, and a vector buffer's environments become one. As KnownLayout::store.
[[nodiscard]] TensorDict storeTianshou(const KeptSteps& kept);
/// As Owner::loading.
[[nodiscard]] std::string loadingOfTianshou(const TensorDict& stored);

}  // namespace tdscope
