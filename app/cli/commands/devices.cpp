#include "app/answers/text_table.h"
#include "app/cli/command.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope::cli {
namespace {

class DevicesCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.optional("--host", m_host, "List another machine's: [user@]host[:port]");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const ServicePtr service = m_host ? machines.connect(parseHost(*m_host)) : machines.local();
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

 private:
  std::optional<std::string> m_host;
};

}  // namespace

const CommandInfo kDevicesCommand{"devices", "List the devices, and why any is unavailable", "devices",
                                  makeCommand<DevicesCommand>};

}  // namespace tdscope::cli
