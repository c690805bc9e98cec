#pragma once

namespace tdscope {

/// The version and a digest of the core's source: "0.1.0-3f9a0c51d2e4". Only equal builds talk to each other.
[[nodiscard]] const char* buildName();

}  // namespace tdscope
