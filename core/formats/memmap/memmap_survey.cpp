#include "core/formats/memmap/memmap_survey.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/formats/memmap/memmap_leaf.h"
#include "core/formats/memmap/memmap_names.h"

namespace tdscope {
namespace {

// A call that the kernel answers by itself takes a few microseconds, and one that crosses a network takes hundreds.
constexpr std::chrono::microseconds kSlowCall{100};
// Eight slow calls start a survey, unless many quick ones lie between them, as when a thread only lost its core.
constexpr int kSlownessOfOneCall = 4;
constexpr int kSlownessToSurvey = 8 * kSlownessOfOneCall;

/// Goes down one level of folders at a time, with the calls of a level side by side.
class Surveyor {
 public:
  Surveyor(const FileTree& tree, const Job& job) : m_tree(tree), m_job(job) {}

  MemmapSurvey run(const std::string& top) && {
    m_pending.push_back({top, true});
    while (!m_pending.empty()) {
      const std::vector<Place> level = std::exchange(m_pending, {});
      overlapWaits(level.size(), [&](std::size_t i) {
        m_job.checkpoint();
        try {
          visit(level[i]);
        } catch (const Error&) {
          return;  // the reader makes the call again, and says what is wrong
        }
      });
    }
    return std::move(m_found);
  }

 private:
  struct Place {
    std::string path;
    bool mayBeFolder = false;
  };

  void visit(const Place& place) {
    const std::optional<FileStatus> status = m_tree.status(place.path);
    std::unique_lock lock(m_mutex);
    m_found.statuses.emplace(place.path, status);
    if (!place.mayBeFolder || !status || status->type != FileType::Folder) return;
    if (!m_entered.insert(status->identity).second) return;  // links may lead in a circle
    lock.unlock();
    enter(place.path);
  }

  void enter(const std::string& folder) {
    const std::string metaPath = joinPath(folder, kMetaFile);
    Json meta = m_tree.readObject(metaPath);
    const Json::Object& members = *meta.as<Json::Object>();
    std::optional<std::vector<std::string>> names;
    if (!listsSubfolders(members)) names = m_tree.list(folder);

    const std::lock_guard lock(m_mutex);
    for (const auto& [key, entry] : members) expectEntry(folder, key, entry);
    if (names) {
      expectUnlisted(folder, *names);
      m_found.listings.emplace(folder, std::move(*names));
    }
    m_found.objects.emplace(metaPath, std::move(meta));
  }

  void expectEntry(const std::string& folder, const std::string& key, const Json& entry) {
    const bool isFolder = isSubfolderEntry(entry);
    if (!isFolder && !isLeafEntry(entry)) return;
    const auto* nested = entry.get<bool>("is_nested");
    const auto expect = [&](const std::string& name) {
      m_pending.push_back({joinPath(folder, isFolder ? name : name + kLeafSuffix), isFolder});
      if (nested != nullptr && *nested) m_pending.push_back({joinPath(folder, name + kShapesSuffix)});
    };
    const std::string encoded = encodeKey(key);
    expect(encoded);
    if (encoded != key && isSafeFileName(key)) expect(key);
  }

  /// The members of a stack, the dict of a tensorclass, and the sub-dicts of release 0.3.
  void expectUnlisted(const std::string& folder, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (name != kMetaFile && !name.ends_with(kLeafSuffix)) m_pending.push_back({joinPath(folder, name), true});
    }
    // The reader also asks for these where they are absent.
    for (const char* name : {kClassFolder, kPickledFieldsFile}) {
      if (!std::ranges::binary_search(names, std::string(name))) m_pending.push_back({joinPath(folder, name)});
    }
  }

  const FileTree& m_tree;
  const Job& m_job;
  std::mutex m_mutex;  // for all below
  std::vector<Place> m_pending;
  std::set<FileIdentity> m_entered;
  MemmapSurvey m_found;
};

template <typename Answer>
const Answer* surveyedAnswer(const std::unordered_map<std::string, Answer>& answers, const std::string& path) {
  const auto found = answers.find(path);
  return found != answers.end() ? &found->second : nullptr;
}

}  // namespace

template <typename Call>
auto SurveyingTree::timed(const Call& call) const {
  const auto start = std::chrono::steady_clock::now();
  auto answer = call();
  if (std::chrono::steady_clock::now() - start > kSlowCall) {
    if (!m_isSurveyed) m_slowness += kSlownessOfOneCall;
  } else if (m_slowness > 0) {
    --m_slowness;
  }
  return answer;
}

const MemmapSurvey& SurveyingTree::survey() const {
  static const MemmapSurvey none;
  if (m_isSurveyed) return m_survey;
  if (m_slowness < kSlownessToSurvey) return none;
  const std::lock_guard lock(m_surveying);
  if (m_isSurveyed) return m_survey;
  try {
    m_survey = Surveyor(m_tree, m_job).run(m_folder);
  } catch (const std::bad_alloc&) {
    m_survey = {};  // the threads' stacks may have used up a limit that the reader alone keeps to
  }
  m_isSurveyed = true;
  return m_survey;
}

std::optional<FileStatus> SurveyingTree::status(const std::string& path) const {
  if (const auto* known = surveyedAnswer(survey().statuses, path)) return *known;
  return timed([&] { return m_tree.status(path); });
}

std::vector<std::string> SurveyingTree::list(const std::string& folder) const {
  if (const auto* known = surveyedAnswer(survey().listings, folder)) return *known;
  return m_tree.list(folder);
}

SourcePtr SurveyingTree::open(const std::string& path) const {
  const auto* known = surveyedAnswer(survey().statuses, path);
  if (known != nullptr && *known && (*known)->type == FileType::Regular) return m_tree.openFound(path, **known);
  return timed([&] { return m_tree.open(path); });
}

Json SurveyingTree::readObject(const std::string& path) const {
  if (const auto* known = surveyedAnswer(survey().objects, path)) return *known;
  return timed([&] { return m_tree.readObject(path); });
}

}  // namespace tdscope
