#pragma once
#include <map>
#include <memory>
#include <vector>

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/formats/pickle/torch_storages.h"

namespace tdscope {

/// What lies behind the objects of a pickle that cannot be shown. It outlives what opened its storages, and is safe
/// on any thread.
class PickleContent {
 public:
  PickleContent(std::shared_ptr<const Pickle> pickle, const TorchStorages& storages);

  /// Whether a tensor or an array can be reached from the object.
  [[nodiscard]] bool holdsTensorData(const PickleObject& object) const { return m_reachesTensorData[object.place]; }
  /// Of all that can be reached from it, storages included, wherever in the file that lies. Blocks, and throws Error
  /// and Cancelled.
  [[nodiscard]] std::uint64_t checksum(const PickleObject& object, const Job& job) const;

 private:
  void findTensorData();

  std::shared_ptr<const Pickle> m_pickle;
  std::vector<bool> m_reachesTensorData;
  std::map<std::string, SourcePtr> m_storages;
  std::map<std::string, Error> m_failures;
};

}  // namespace tdscope
