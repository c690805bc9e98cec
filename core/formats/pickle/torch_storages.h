#pragma once
#include <functional>
#include <memory>

#include "core/formats/pickle/pickle.h"
#include "core/vocabulary/tensors/dtype.h"

namespace tdscope {

/// Where the storages are that a torch.save pickle refers to by key.
struct TorchStorages {
  /// Throws Error. Unset for a plain pickle, which has none.
  std::function<SourcePtr(const std::string& key)> open;
  /// How messages name one.
  std::function<std::string(const std::string& key)> describe = [](const std::string&) { return ""; };
  bool isBigEndian = false;
};

/// The tuple ("storage", type, key, device, size), if the object refers to a storage.
[[nodiscard]] const PickleObject* storageIdOf(const PickleObject& object);
/// The dtype of a storage class such as "torch.FloatStorage"; for a quantized one, that of its integers. Throws Error.
[[nodiscard]] DType storageDType(const std::string& className);

inline constexpr std::string_view kOldTorchMagic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";

/// What torch.save wrote before PyTorch 1.6, and a plain pickle still holds for each storage: five pickles, of which
/// the fourth is the object, and then the storages.
struct OldTorchFile {
  std::shared_ptr<const Pickle> pickle;
  TorchStorages storages;

  /// Blocks, and throws Error and Cancelled. A storage that is cut off fails only when it is opened.
  [[nodiscard]] static OldTorchFile read(const SourcePtr& file, const Job& job);
};

}  // namespace tdscope
