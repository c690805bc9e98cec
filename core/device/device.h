#pragma once
#include <memory>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/base/memory.h"
#include "core/dict/dataset.h"
#include "core/dict/walk.h"

namespace tdscope {

/// What moving one leaf will do.
struct Prediction {
  StorageKind storage = StorageKind::None;
  std::int64_t allocatedBytes = 0;
  std::string reason;        ///< In plain words, starting with the outcome: "copied: ...".
  bool isElsewhere = false;  ///< As in LeafVerdict.
};

/// Everything a device needs to know of a move.
struct Shipment {
  TensorDict dict;
  std::vector<Leaf> leaves;
  std::vector<Tensor> values;  ///< Of each leaf in its new dtype, as a view that the host reads.
  RowModel rows;
  bool keep = false;  ///< Shared memory outlives the result.
};

struct Delivery {
  TensorDict dict;
  std::string path;  ///< Where other programs can open it, if anywhere.
  std::string format = "moved dict";
  std::string memmapPath;  ///< As in Dataset.
};

/// A place for tensors. Every member may block, throws Error, and is safe on any thread.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  /// Where Prediction::allocatedBytes come from: "private memory".
  [[nodiscard]] virtual std::string place() const = 0;
  [[nodiscard]] virtual Headroom headroom() const = 0;
  /// True if a source's holes take no room here until something writes into them.
  [[nodiscard]] virtual bool keepsHoles() const { return false; }

  /// For each leaf. Reads no value.
  [[nodiscard]] virtual std::vector<Prediction> predict(const Shipment& shipment) const = 0;
  /// Throws Error if the shipment as a whole cannot be taken.
  [[nodiscard]] virtual Caveats inspect(const Shipment& /*shipment*/) const { return {}; }
  [[nodiscard]] virtual Delivery receive(const Shipment& shipment, const Job& job) const = 0;
};

/// A device on which what becomes of a leaf does not depend on the others.
class LeafwiseDevice : public Device {
 public:
  [[nodiscard]] std::vector<Prediction> predict(const Shipment& shipment) const final;

 protected:
  [[nodiscard]] virtual Prediction predictLeaf(const Tensor& leaf, DType dtype) const = 0;
};

/// One that also takes each leaf on its own.
class LeafDevice : public LeafwiseDevice {
 public:
  [[nodiscard]] Delivery receive(const Shipment& shipment, const Job& job) const final;

 protected:
  /// `values` is as in Shipment.
  [[nodiscard]] virtual Tensor receiveLeaf(const Tensor& leaf, const Tensor& values, const Job& job) const = 0;
};

using DevicePtr = std::unique_ptr<const Device>;

/// The bytes of `leaf` once it is cast.
[[nodiscard]] std::int64_t castByteSize(const Tensor& leaf, DType dtype);
/// "copied: float32 to float16 needs new memory" if the dtype changes, else `outcome` and `otherwise`.
[[nodiscard]] std::string copyReason(std::string_view outcome, const Tensor& leaf, DType dtype,
                                     std::string_view otherwise);

}  // namespace tdscope
