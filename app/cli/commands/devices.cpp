#include "app/cli/command.h"
#include "app/cli/text_table.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope::cli {
namespace {

class DevicesCommand final : public Command {
 public:
  void declare(Arguments& /*arguments*/) override {}

  ExitStatus run(Console& console, const ServicePtr& service) override {
    // Scripts may move to anything in `devices`, so what cannot be used is listed apart.
    Json::Array usable;
    Json::Array unusable;
    TextTable table("ll", {"DEVICE", "RESULT"});
    for (const DeviceInfo& device : service->ask(DevicesRequest{})) {
      (device.available ? usable : unusable)
          .emplace_back(Json::Object{{"name", device.name}, {"description", device.description}});
      table.addRow({device.name, (device.available ? "" : "unavailable: ") + device.description});
    }
    console.print(console.wantsJson() ? Json().add("devices", usable).add("unavailable", unusable).dump() + "\n"
                                      : table.render());
    return ExitStatus::Done;
  }
};

}  // namespace

const CommandInfo kDevicesCommand{"devices", "List the devices, and why any is unavailable", "devices",
                                  makeCommand<DevicesCommand>};

}  // namespace tdscope::cli
