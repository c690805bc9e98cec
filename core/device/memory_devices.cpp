// The devices that need nothing but this process's own memory: cpu, ram, pinned and meta.

#include <fmt/format.h>

#include "core/device/device_family.h"
#include "core/tensor/sources/memory_source.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

Tensor privateCopy(const Tensor& leaf, const Tensor& values, StorageKind kind, const std::string& device,
                   const Job& job) {
  const DType dtype = values.dtype();
  const std::string note =
      leaf.dtype() == dtype ? "moved to " + device : fmt::format("cast from {}", dtypeName(leaf.dtype()));
  auto memory =
      std::make_shared<MemorySource>(castByteSize(leaf, dtype), Storage{.kind = kind, .device = device, .note = note});
  copyToMemory(values, memory->bytes(), job);
  return {std::move(memory), dtype, leaf.shape()};
}

class CpuDevice final : public LeafDevice {
 public:
  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] std::string place() const override { return "private memory"; }
  [[nodiscard]] Headroom headroom() const override { return memoryHeadroom(); }

  [[nodiscard]] Prediction predictLeaf(const Tensor& leaf, DType dtype) const override {
    if (needsCopy(leaf, dtype)) {
      return {StorageKind::Private, castByteSize(leaf, dtype),
              copyReason("copied", leaf, dtype, "downloaded from " + leaf.storage().device)};
    }
    const Storage storage = leaf.storage();
    if (storage.kind == StorageKind::Mapped) return {storage.kind, 0, "stays mapped: the cpu reads the file in place"};
    return {storage.kind, 0, fmt::format("stays {}: {}", storageWord(storage.kind), storage.note)};
  }

 private:
  static bool needsCopy(const Tensor& leaf, DType dtype) {
    return leaf.dtype() != dtype || leaf.storage().kind == StorageKind::Device;
  }

  [[nodiscard]] Tensor receiveLeaf(const Tensor& leaf, const Tensor& values, const Job& job) const override {
    return needsCopy(leaf, values.dtype()) ? privateCopy(leaf, values, StorageKind::Private, name(), job) : values;
  }
};

class RamDevice final : public LeafDevice {
 public:
  explicit RamDevice(StorageKind kind) : m_kind(kind) {}

  [[nodiscard]] std::string name() const override { return isPinned() ? "pinned" : "ram"; }
  [[nodiscard]] std::string place() const override { return isPinned() ? "locked memory" : "private memory"; }
  [[nodiscard]] Headroom headroom() const override { return isPinned() ? lockedMemoryHeadroom() : memoryHeadroom(); }

  [[nodiscard]] Prediction predictLeaf(const Tensor& leaf, DType dtype) const override {
    if (isHere(leaf, dtype)) return {m_kind, 0, "unchanged: already in " + place()};
    return {m_kind, MemorySource::footprint(castByteSize(leaf, dtype), m_kind),
            copyReason("copied", leaf, dtype,
                       isPinned() ? "pinned is a private copy, locked in memory" : "ram is a private copy")};
  }

 private:
  [[nodiscard]] bool isPinned() const { return m_kind == StorageKind::Pinned; }
  [[nodiscard]] bool isHere(const Tensor& leaf, DType dtype) const {
    return leaf.dtype() == dtype && leaf.storage().kind == m_kind;
  }

  [[nodiscard]] Tensor receiveLeaf(const Tensor& leaf, const Tensor& values, const Job& job) const override {
    return isHere(leaf, values.dtype()) ? leaf : privateCopy(leaf, values, m_kind, name(), job);
  }

  StorageKind m_kind;
};

class MetaDevice final : public LeafDevice {
 public:
  [[nodiscard]] std::string name() const override { return "meta"; }
  [[nodiscard]] std::string place() const override { return "memory"; }
  [[nodiscard]] Headroom headroom() const override { return memoryHeadroom(); }
  [[nodiscard]] Prediction predictLeaf(const Tensor& /*leaf*/, DType /*dtype*/) const override {
    return {StorageKind::None, 0, "no storage: meta keeps only the shape and the dtype"};
  }

 private:
  [[nodiscard]] Tensor receiveLeaf(const Tensor& /*leaf*/, const Tensor& values, const Job& /*job*/) const override {
    return Tensor::meta(values.dtype(), values.shape());
  }
};

template <typename Kind, auto... Arguments>
DevicePtr makeDevice(std::string_view /*argument*/) {
  return std::make_unique<Kind>(Arguments...);
}

}  // namespace

const DeviceFamily kCpuFamily{"cpu", "", "the same storage: stays mapped unless the dtype changes",
                              makeDevice<CpuDevice>};
const DeviceFamily kRamFamily{"ram", "", "a private copy in memory", makeDevice<RamDevice, StorageKind::Private>};
const DeviceFamily kPinnedFamily{"pinned", "", "a private copy, locked in memory",
                                 makeDevice<RamDevice, StorageKind::Pinned>};
const DeviceFamily kMetaFamily{"meta", "", "shapes and dtypes only, with no storage", makeDevice<MetaDevice>};

}  // namespace tdscope
