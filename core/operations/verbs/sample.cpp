#include "core/operations/listing.h"

namespace tdscope {

namespace {

class SampleOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("DEST", m_destination, "A new or empty folder").positional().path();
  }

  ExitStatus run(const Target& /*target*/, FrontEnd& frontEnd, const Job& job) override {
    const std::optional<Address> address = parseAddress(m_destination);
    const auto [service, path] = address && address->isUnmistakable
                                     ? frontEnd.locate(m_destination)
                                     : Place{frontEnd.connections().local(), m_destination};
    return presentListing(frontEnd, Snapshot(service, service->ask(SampleRequest{path}, job)),
                          {.rows = kWholeCapacity});
  }

 private:
  std::string m_destination;
};

}  // namespace

extern const OperationInfo kSampleOperation{.name = "sample",
                                            .summary = "Write a small replay buffer of a simulated pendulum",
                                            .example = "sample buffer",
                                            .make = makeOperation<SampleOperation>,
                                            .activity = "Simulating",
                                            .takes = Takes::Nothing};

}  // namespace tdscope
