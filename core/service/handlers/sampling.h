#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/sampling.h"

namespace tdscope {

[[nodiscard]] MadeSampler makeSampler(const Dataset& dataset, const SamplerRequest& request, const Job& job);
[[nodiscard]] std::string drawBatch(const DrawRequest& request, const Job& job);
[[nodiscard]] std::string bytesOfLeaf(const Dataset& dataset, const BytesRequest& request);

}  // namespace tdscope
