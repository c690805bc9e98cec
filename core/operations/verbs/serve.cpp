#include "core/cluster/build_name.h"
#include "core/operations/operation.h"

namespace tdscope {

namespace {

class ServeOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("identify", m_identifies, "Only print the version that a client must have");
  }

  ExitStatus run(const Target& /*target*/, FrontEnd& frontEnd, const Job& job) override {
    if (m_identifies) {
      frontEnd.present({[] {
                          return Json::Object{{"build", buildName()}};
                        },
                        {},
                        [](Answer::Print print) { print(std::string(buildName()) + "\n"); }});
    } else {
      serveStandardStreams(*frontEnd.connections().local(), job.stopToken());
    }
    return ExitStatus::Done;
  }

 private:
  bool m_identifies = false;
};

}  // namespace

extern const OperationInfo kServeOperation{
    .name = "serve",
    .summary = "Answer another tdscope on standard input and output; it starts this through ssh",
    .example = "serve --identify",
    .make = makeOperation<ServeOperation>,
    .takes = Takes::Nothing};

}  // namespace tdscope
