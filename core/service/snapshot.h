#pragma once
#include "core/service/service.h"
#include "core/vocabulary/requests/opening.h"

namespace tdscope {

/// An open dataset as a face sees it: its facts, and the means to ask about it. A value, whose last copy lets the
/// service release the dataset. That may wait on a disk.
class Snapshot : public DatasetFacts {
 public:
  Snapshot(ServicePtr service, const Opened& opened)
      : DatasetFacts(opened.facts), m_service(std::move(service)), m_handle(opened.handle) {}

  [[nodiscard]] const ServicePtr& service() const { return m_service; }
  /// For a request that names a second dataset, which must be of the same service.
  [[nodiscard]] const Handle& handle() const { return m_handle; }

  /// As Service::ask().
  template <typename Request>
  typename Request::Answer ask(Request request, const Job& job = {}, const OnDraft<Request>& onDraft = {}) const {
    return m_service->askAbout(m_handle, std::move(request), job, onDraft);
  }

 private:
  ServicePtr m_service;
  Handle m_handle;
};

}  // namespace tdscope
