#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/serial/json.h"
#include "core/vocabulary/tensors/key.h"

namespace tdscope::bench {

/// What a user's own Python takes to open a memmap folder, and to sample its first rows. It runs when first asked.
class PythonTimings {
 public:
  PythonTimings(std::string python, std::string folder, const std::vector<Key>& keys, std::int64_t rows,
                const std::vector<std::int64_t>& batchSizes);

  /// Of "open" or "sample/256". Throws Error, saying why Python failed.
  [[nodiscard]] double secondsOf(const std::string& name);

 private:
  std::string m_python;
  std::string m_folder;
  Json m_job;
  std::optional<std::string> m_failure;  // set once it has run, and empty if all went well
  std::string m_output;
};

}  // namespace tdscope::bench
