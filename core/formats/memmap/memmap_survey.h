#pragma once
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "core/base/job.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// Answers to what the reader of a memmap folder will ask, by path. A call that failed leaves none.
struct MemmapSurvey {
  std::unordered_map<std::string, std::optional<FileStatus>> statuses;
  std::unordered_map<std::string, Json> objects;
  std::unordered_map<std::string, std::vector<std::string>> listings;
};

/// Stands in for a tree while one memmap folder is read. Once its calls prove slow, as a file server's are, it makes
/// all that the folder needs side by side, and answers from those. The reader still takes one step after another, so
/// what it makes of links and of damage does not depend on timing. Any call may throw Cancelled.
class SurveyingTree final : public FileTree {
 public:
  SurveyingTree(const FileTree& tree, std::string folder, const Job& job)
      : m_tree(tree), m_folder(std::move(folder)), m_job(job) {}

  [[nodiscard]] std::string describe(const std::string& path) const override { return m_tree.describe(path); }
  [[nodiscard]] std::optional<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> list(const std::string& folder) const override;
  [[nodiscard]] SourcePtr open(const std::string& path) const override;
  [[nodiscard]] std::string read(const std::string& path) const override { return m_tree.read(path); }
  [[nodiscard]] bool mayHaveLost(const std::string& path) const override { return m_tree.mayHaveLost(path); }
  [[nodiscard]] Json readObject(const std::string& path) const override;

 private:
  /// Empty until the calls have proved slow.
  [[nodiscard]] const MemmapSurvey& survey() const;
  template <typename Call>
  auto timed(const Call& call) const;

  const FileTree& m_tree;
  std::string m_folder;
  const Job& m_job;
  mutable std::atomic<int> m_slowness{0};  // rises with each slow call, and falls with each quick one
  mutable std::mutex m_surveying;
  mutable std::atomic<bool> m_isSurveyed{false};
  mutable MemmapSurvey m_survey;
};

}  // namespace tdscope
