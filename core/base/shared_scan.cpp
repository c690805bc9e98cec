#include "core/base/shared_scan.h"

#include <algorithm>

namespace tdscope {

ScanCut ScanCut::evenly(Ranges stored, std::int64_t count, std::int64_t each, std::int64_t bytesEach) {
  ScanCut cut{std::move(stored), {0}, std::max<std::int64_t>(bytesEach, 1)};
  each = std::max<std::int64_t>(each, 1);
  std::int64_t room = each;
  for (Range range : cut.stored) {
    for (; range.size() > room; room = each) cut.partStarts.push_back(range.begin += room);
    room -= range.size();
  }
  cut.partStarts.push_back(count);
  return cut;
}

double ScanCut::bytesOf(Range parts) const {
  std::int64_t count = 0;
  forEachWithin(stored, positionsOf(parts), [&](Range range) { count += range.size(); });
  return static_cast<double>(count) * static_cast<double>(bytesEach);
}

Job ScanScope::applyTo(const Job& job) {
  ScanSetting setting = job.scans();
  setting.scope = this;
  return job.with(std::move(setting));
}

bool isReplayed(const Job& job) { return job.scans().scope != nullptr && job.scans().scope->sharing().isReplayed(); }

ScanBranches::ScanBranches(const Job& job)
    : m_prefix(job.scans().scope != nullptr ? job.scans().scope->nextName() : "") {}

void ScanBranches::run(std::size_t number, const Job& share, FunctionRef<void(const Job&)> work) {
  if (share.scans().scope == nullptr) return work(share);
  ScanSharing& sharing = share.scans().scope->sharing();
  const std::string prefix = m_prefix + std::to_string(number) + ".";
  if (sharing.isLeftToOthers(prefix)) return m_isDeferred.store(true);
  ScanScope scope(sharing, prefix);
  try {
    work(scope.applyTo(share));
  } catch (const ScanDeferred&) {
    m_isDeferred = true;
  }
}

void ScanBranches::finish() const {
  if (m_isDeferred) throw ScanDeferred();
}

}  // namespace tdscope
