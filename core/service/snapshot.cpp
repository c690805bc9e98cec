#include "core/service/snapshot.h"

#include "core/base/error.h"

namespace tdscope {

std::optional<std::int64_t> Snapshot::keptSince() const {
  const std::int64_t time = *m_keptSince;
  return time > 0 ? std::optional(time) : std::nullopt;
}

Job Snapshot::notingKeptScans(const Job& job) const {
  if (!job.scans().options.reuses) return job;
  ScanSetting setting = job.scans();
  setting.listener = [job, since = m_keptSince](const ScanNews& news) {
    for (std::int64_t known = *since; news.keptAt && (known == 0 || *news.keptAt < known);) {
      if (since->compare_exchange_weak(known, *news.keptAt)) break;
    }
    job.tell(news);
  };
  return job.with(std::move(setting));
}

const Handle& Snapshot::handleBeside(const Snapshot& asked) const {
  if (m_service == asked.m_service) return m_handle;
  if (sharesMachineWith(asked)) throw Error(ErrorKind::Disconnected, "the connection was lost");
  const auto placeOf = [](const Snapshot& dataset) {
    return dataset.isRemote() ? dataset.service()->remote()->host.label() : "this machine";
  };
  throw Error(ErrorKind::Refused,
              "values are compared where they are, but " + asked.name + " is on " + placeOf(asked) + " and " + name +
                  " is on " + placeOf(*this) +
                  ". Bring one, or a slice of it, to the other: 'tdscope-cli convert HOST:PATH DEST --download' and "
                  "Save a copy fetch it to this machine");
}

}  // namespace tdscope
