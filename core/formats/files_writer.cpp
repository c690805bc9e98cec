// A folder of files in other formats, as Minari, Dreamer and recorders of robots keep their episodes.

#include "core/base/file.h"
#include "core/formats/fitting.h"
#include "core/io/file_tree.h"

namespace tdscope {
namespace {

Fitted fitFiles(const Content& content) {
  Fitted all;
  std::vector<std::pair<std::string, Fitted>> files;
  for (const auto& [name, node] : content.dict.entries()) {
    Fitted file = treeWriterFor(name, &kFilesWriter).fit({*node.as<TensorDict>()});
    for (Loss& loss : file.caveats.losses) loss.key = joinKeys({name}, loss.key);
    all.caveats.add(file.caveats);
    all.dict.adopt(name, file.dict);
    files.emplace_back(name, std::move(file));
  }
  all.write = [parts = std::move(files), companions = content.companions](const std::string& path, const Job& job) {
    makeFolder(path);
    for (const auto& [name, file] : parts)
      file.write(joinPath(path, name), job.part(1, static_cast<double>(parts.size())));
    writeCompanions(companions, path, job);
  };
  all.loading = "import tdscope\ndata = tdscope.open(path)\n";
  return all;
}

}  // namespace

const Writer kFilesWriter{{"folder of files", {}, OutputKind::Folder}, fitFiles};

}  // namespace tdscope
