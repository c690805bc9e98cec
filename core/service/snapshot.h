#pragma once
#include <atomic>

#include "core/service/service.h"
#include "core/vocabulary/requests/opening.h"

namespace tdscope {

/// An open dataset as a front end sees it: its facts, and the means to ask about it. A value, whose last copy lets the
/// service release the dataset. That may wait on a disk.
class Snapshot : public DatasetFacts {
 public:
  Snapshot(ServicePtr service, const Opened& opened)
      : DatasetFacts(opened.facts), m_service(std::move(service)), m_handle(opened.handle) {}

  [[nodiscard]] const ServicePtr& service() const { return m_service; }
  [[nodiscard]] bool isRemote() const { return m_service->remote() != nullptr; }
  /// Its path, with its host if it is on another machine.
  [[nodiscard]] std::string address() const { return m_service->addressOf(path); }
  /// True across a reconnection too.
  [[nodiscard]] bool sharesMachineWith(const Snapshot& other) const {
    return isRemote() && other.isRemote() ? *m_service->remote() == *other.m_service->remote()
                                          : isRemote() == other.isRemote();
  }
  /// What an output on this machine must stay out of.
  [[nodiscard]] std::string protectedLocalPath() const { return isRemote() ? "" : protectedPath; }

  /// Its handle, for a request about `asked` that names it too. Throws Error unless one service holds both.
  [[nodiscard]] const Handle& handleBeside(const Snapshot& asked) const;

  /// As Service::ask().
  template <typename Request>
  typename Request::Answer ask(Request request, const Job& job = {}, const OnDraft<Request>& onDraft = {}) const {
    return m_service->askAbout(m_handle, std::move(request), notingKeptScans(job), onDraft);
  }

  /// When the oldest kept scan that any answer rests on was made, in seconds after 1970.
  [[nodiscard]] std::optional<std::int64_t> keptSince() const;

 private:
  [[nodiscard]] Job notingKeptScans(const Job& job) const;

  std::shared_ptr<std::atomic<std::int64_t>> m_keptSince = std::make_shared<std::atomic<std::int64_t>>(0);
  ServicePtr m_service;
  Handle m_handle;
};

}  // namespace tdscope
