#include "bench/core/python_timings.h"

#include "core/base/child_process.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"

namespace tdscope::bench {

PythonTimings::PythonTimings(std::string python, std::string folder, const std::vector<Key>& keys, std::int64_t rows,
                             const std::vector<std::int64_t>& batchSizes)
    : m_python(std::move(python)),
      m_folder(std::move(folder)),
      m_job(Json::Object{{"keys", keys}, {"rows", rows}, {"counts", batchSizes}}) {}

double PythonTimings::secondsOf(const std::string& name) {
  constexpr const char* kScript =
#include "python_timing.inc"
      ;
  if (m_folder.empty()) throw Error(ErrorKind::Unavailable, "Python's load_memmap does not read this dataset");
  if (!m_failure) {
    m_failure = runChild({withHomeExpanded(m_python), "-c", kScript, m_folder, m_job.dump()}, {}, {},
                         [this](std::string_view text) { m_output += text; });
  }
  if (!m_failure->empty()) throw Error(ErrorKind::Unavailable, *m_failure, m_python);
  // Importing may print anything.
  const Json seconds = Json::parse(split(trim(m_output), '\n').back());
  if (const auto* found = seconds.get<double>(name)) return *found;
  throw Error(ErrorKind::Unavailable, "gave no time for " + name, m_python);
}

}  // namespace tdscope::bench
