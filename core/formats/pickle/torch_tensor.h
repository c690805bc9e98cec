#pragma once
#include <map>
#include <optional>

#include "core/formats/file_tree.h"
#include "core/formats/pickle/pickle.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// A pickled torch.Size, tuple or list of sizes. Throws Error.
[[nodiscard]] Shape pickledShape(const PickleObject& object);

/// Makes the tensors of one torch.save archive as views of its storages, which they share as they did in Python.
class TorchTensors {
 public:
  explicit TorchTensors(const FileTree& archive);

  /// Empty if the object is no plain tensor. Throws Error if it is one, and broken.
  [[nodiscard]] std::optional<Tensor> rebuild(const PickleObject& object);

 private:
  [[nodiscard]] Tensor rebuildFrom(const PickleObject& arguments, bool statesDType);

  const FileTree& m_archive;
  bool m_bigEndian;
  std::map<std::string, SourcePtr> m_storages;
};

}  // namespace tdscope
