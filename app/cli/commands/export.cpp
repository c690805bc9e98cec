
#include <fmt/format.h>

#include "app/answers/results.h"
#include "app/cli/command.h"
#include "app/cli/target.h"
#include "app/cli/writing.h"
#include "core/base/text.h"
#include "core/remote/download.h"
#include "core/vocabulary/requests/exports.h"

namespace tdscope::cli {
namespace {

class ExportCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    m_target.declareKey(arguments);
    arguments.requiredPath("-o,--output", m_file, "The file to write: .npy, .csv or .bin, or one as for convert");
    arguments.flag("--force", m_replace, "Replace the file if it exists");
    declareAllowLoss(arguments, m_allowsLoss);
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const OpenedTarget target = m_target.open(console, machines);
    const auto write = [&](const std::string& file, const Job& job) {
      return target.dataset.ask(ExportRequest{target.scope.selection, file, m_replace, m_allowsLoss}, job);
    };
    const Exported done =
        writeOnThisMachine(target.dataset, datasetDestination(m_file, m_replace), console.job("Exporting"), write);
    if (console.wantsJson()) {
      Json json = Json::Object{
          {"file", m_file}, {"shape", done.shape}, {"dtype", dtypeName(done.dtype)}, {"bytes", done.byteSize}};
      console.printJson(addCaveats(json, done.caveats));
    } else {
      console.print(fmt::format("Wrote {} {} to {} ({})\n", dtypeName(done.dtype), formatShape(done.shape),
                                printable(m_file), formatBytes(done.byteSize)));
    }
    return tellCaveats(console, done.caveats);
  }

 private:
  Target m_target;
  std::string m_file;
  bool m_replace = false;
  bool m_allowsLoss = false;
};

}  // namespace

const CommandInfo kExportCommand{"export", "Write a leaf or a slice as .npy, .csv or .bin",
                                 "export buffer action --index :100 -o action.npy", makeCommand<ExportCommand>};

}  // namespace tdscope::cli
