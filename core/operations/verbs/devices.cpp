#include "core/operations/operation.h"
#include "core/operations/text_table.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope {

namespace {

class DevicesOperation final : public Operation {
 public:
  void declare(Options& options) override { options.add("host", m_host, "List another machine's: [user@]host[:port]"); }

  ExitStatus run(const Target& /*target*/, FrontEnd& frontEnd, const Job& /*job*/) override {
    // Scripts may move to anything in `devices`, so what cannot be used is listed apart.
    Json::Array usable;
    Json::Array unusable;
    TextTable table("ll", {"DEVICE", "RESULT"});
    for (const DeviceInfo& device : frontEnd.serviceOn(m_host)->ask(DevicesRequest{})) {
      (device.available ? usable : unusable)
          .emplace_back(Json::Object{{"name", device.name}, {"description", device.description}});
      table.addRow({device.name, (device.available ? "" : "unavailable: ") + device.description});
    }
    frontEnd.present({[&] {
                        return Json::Object{{"devices", usable}, {"unavailable", unusable}};
                      },
                      {},
                      [&](Answer::Print print) { print(table.render()); }});
    return ExitStatus::Done;
  }

 private:
  std::optional<std::string> m_host;
};

}  // namespace

extern const OperationInfo kDevicesOperation{.name = "devices",
                                             .summary = "List the devices, and why any is unavailable",
                                             .example = "devices",
                                             .make = makeOperation<DevicesOperation>,
                                             .takes = Takes::Nothing};

}  // namespace tdscope
