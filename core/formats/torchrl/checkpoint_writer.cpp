#include "core/formats/torchrl/checkpoint_writer.h"

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/output_file.h"

namespace tdscope {

std::string startCheckpoint(const std::string& path, std::int64_t writtenRows) {
  for (const char* name : {"", "/writer"}) makeFolder(path + name);
  writeNewFile(path + "/writer/metadata.json", Json().add("cursor", 0).add("write_count", writtenRows).dump());
  writeNewFile(path + "/buffer_metadata.json", Json().add("batch_size", Json()).dump());
  return path + "/storage";
}

}  // namespace tdscope
