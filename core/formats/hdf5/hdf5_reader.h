#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// Groups are dicts, whose batch size is the leading sizes that all their entries share. `content` is the file at
/// `path`, from which contiguous datasets are mapped. Throws Error if the file cannot be opened.
[[nodiscard]] TensorDict readHdf5(const std::string& path, const SourcePtr& content, std::vector<Unshown>& unshown,
                                  const Job& job);

}  // namespace tdscope
