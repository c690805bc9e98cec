#pragma once
#include "core/service/handlers/opening.h"
#include "core/service/service.h"

namespace tdscope::test {

/// A dataset that a test or a benchmark made in memory, as a front end gets it from a service.
struct MadeDataset {
  ServicePtr service;
  Opened opened;

  explicit MadeDataset(DatasetPtr dataset, const std::function<ServicePtr(ServicePtr)>& connect = connectTo)
      : service(connect(std::make_shared<Holder>(std::move(dataset)))),
        opened(service->ask(OpenRequest{}).opened.front()) {}

 private:
  /// Answers the first request, whatever its path, with the dataset.
  class Holder final : public LocalService {
   public:
    explicit Holder(DatasetPtr dataset) : m_dataset(std::move(dataset)) {}

    std::any exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) override {
      if (!m_dataset) return LocalService::exchange(question, job, onDraft);
      return OpenAnswer{{handOver(std::move(m_dataset))}};
    }

   private:
    DatasetPtr m_dataset;
  };
};

}  // namespace tdscope::test
