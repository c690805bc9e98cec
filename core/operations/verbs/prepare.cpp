#include "core/operations/operation.h"
#include "core/vocabulary/requests/kept.h"

namespace tdscope {

namespace {

class PrepareOperation final : public Operation {
 public:
  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Prepared prepared = target.dataset().ask(PrepareRequest{}, job);
    for (const std::string& error : prepared.errors)
      frontEnd.tell(FrontEnd::Message::Omission, "not scanned: " + error);
    const auto fields = [&] {
      return Json::Object{{"leaves", prepared.leaves},
                          {"bytes", prepared.bytes},
                          {"episodes", Table::cellOf(prepared.episodes)},
                          {"errors", prepared.errors}};
    };
    const auto text = [&](Answer::Print print) {
      print(prepared.describe() + " The window uses them, and so do commands with --reuse.\n");
    };
    frontEnd.present({fields, {}, text});
    return prepared.errors.empty() ? ExitStatus::Done : ExitStatus::Findings;
  }
};

}  // namespace

extern const OperationInfo kPrepareOperation{
    .name = "prepare",
    .summary = "Scan once, and keep the summaries for the window and for --reuse",
    .example = "prepare buffer",
    .make = makeOperation<PrepareOperation>,
    .activity = "Preparing",
    .scans = true};

}  // namespace tdscope
