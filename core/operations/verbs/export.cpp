#include <fmt/format.h>

#include "core/base/text.h"
#include "core/operations/writing.h"
#include "core/vocabulary/requests/exports.h"

namespace tdscope {

namespace {

class ExportOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("output", m_file, "The file to write: .npy, .csv or .bin, or one as for convert")
        .orLetter('o')
        .required()
        .path();
    options.add("force", m_replaces, "Replace the file if it exists");
    declareAllowLoss(options, m_allowsLoss);
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const auto write = [&](const std::string& file, const Job& own) {
      return target.dataset().ask(ExportRequest{target.scope.selection, file, m_replaces, m_allowsLoss}, own);
    };
    const Exported done = writeOnThisMachine(target.dataset(), datasetDestination(m_file, m_replaces), job, write);
    const auto fields = [&] {
      return withCaveats(
          Json::Object{
              {"file", m_file}, {"shape", done.shape}, {"dtype", dtypeName(done.dtype)}, {"bytes", done.byteSize}},
          done.caveats);
    };
    const auto text = [&](Answer::Print print) {
      print(fmt::format("Wrote {} {} to {} ({})\n", dtypeName(done.dtype), formatShape(done.shape), printable(m_file),
                        formatBytes(done.byteSize)));
    };
    frontEnd.present({fields, {}, text});
    return tellCaveats(frontEnd, done.caveats);
  }

 private:
  std::string m_file;
  bool m_replaces = false;
  bool m_allowsLoss = false;
};

}  // namespace

extern const OperationInfo kExportOperation{.name = "export",
                                            .summary = "Write a leaf or a slice as .npy, .csv or .bin",
                                            .example = "export buffer action --index :100 -o action.npy",
                                            .make = makeOperation<ExportOperation>,
                                            .activity = "Exporting",
                                            .takes = Takes::Selection};

}  // namespace tdscope
