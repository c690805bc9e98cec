#pragma once
#include <map>
#include <memory>
#include <vector>

#include "core/base/job.h"
#include "core/formats/file_tree.h"
#include "core/formats/pickle/pickle.h"

namespace tdscope {

/// What lies behind the objects of a torch.save file that cannot be shown. It outlives the archive's tree, and is safe
/// on any thread.
class PickleContent {
 public:
  PickleContent(std::shared_ptr<const Pickle> pickle, const FileTree& archive);

  /// Whether a tensor or an array can be reached from the object.
  [[nodiscard]] bool holdsTensorData(const PickleObject& object) const { return m_reachesTensorData[placeOf(object)]; }
  /// Of all that can be reached from it, storages included, wherever in the file that lies. Blocks, and throws Error
  /// and Cancelled.
  [[nodiscard]] std::uint64_t checksum(const PickleObject& object, const Job& job) const;

 private:
  [[nodiscard]] std::size_t placeOf(const PickleObject& object) const;
  void findTensorData();

  std::shared_ptr<const Pickle> m_pickle;
  std::vector<bool> m_reachesTensorData;
  std::map<std::string, SourcePtr> m_storages;
  std::map<std::string, Error> m_failures;
};

}  // namespace tdscope
