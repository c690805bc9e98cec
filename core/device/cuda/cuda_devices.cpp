// cuda:N, which uploads, and cuda-mapped:N, which uploads only what it cannot read in its file.

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/cuda/gpu_memory.h"
#include "core/device/cuda/registration.h"
#include "core/device/cuda/upload.h"
#include "core/device/device_family.h"

namespace tdscope {

namespace {

class CudaDevice final : public Device {
 public:
  CudaDevice(std::string_view family, std::string_view argument, bool readsInPlace)
      : m_gpu(Gpu::of(static_cast<int>(parseOrdinal(family, argument, Gpu::descriptions().size())))),
        m_name(fmt::format("{}:{}", family, m_gpu.ordinal())),
        m_readsInPlace(readsInPlace) {}

  [[nodiscard]] std::string name() const override { return m_name; }
  [[nodiscard]] std::string place() const override { return m_readsInPlace ? "locked memory" : "memory on " + m_name; }
  /// The driver's locks do not count against `ulimit -l`.
  [[nodiscard]] Headroom headroom() const override { return m_readsInPlace ? memoryHeadroom() : m_gpu.headroom(); }

  [[nodiscard]] std::vector<Prediction> predict(const Shipment& shipment) const override {
    const Routes routes = routesOf(shipment);
    std::vector<Prediction> predictions(shipment.leaves.size());
    for (const std::size_t i : routes.unchanged) {
      const StorageKind kind = shipment.leaves[i].values.storage().kind;
      predictions[i] = {
          kind, 0,
          (kind == StorageKind::Mapped ? "stays mapped: already on " : "unchanged: already on ") + m_gpu.name()};
    }
    const std::vector<std::int64_t> locked = PagesToRegister(valuesAt(shipment, routes.registered)).lockedBytes();
    for (std::size_t i = 0; i < locked.size(); ++i)
      predictions[routes.registered[i]] = {StorageKind::Mapped, locked[i], "stays mapped: locked for the GPU"};
    for (const std::size_t i : routes.uploaded) {
      const Tensor& leaf = shipment.leaves[i].values;
      const Tensor& values = shipment.values[i];
      const std::string cause = m_readsInPlace ? obstacleToRegistering(values) : "the GPU has memory of its own";
      predictions[i] = {StorageKind::Device, values.byteSize(), copyReason("uploaded", leaf, values.dtype(), cause),
                        m_readsInPlace};
    }
    return predictions;
  }

  [[nodiscard]] Caveats inspect(const Shipment& shipment) const override {
    if (!m_readsInPlace) return {};
    const Routes routes = routesOf(shipment);
    PagesToRegister(valuesAt(shipment, routes.registered)).check(m_gpu);
    if (routes.uploaded.empty()) return {};
    std::int64_t bytes = 0;
    for (const std::size_t i : routes.uploaded) bytes = saturatingAdd(bytes, shipment.values[i].byteSize());
    const std::string leaves = formatCount(std::ssize(routes.uploaded), "leaf", "leaves");
    if (const Headroom room = m_gpu.headroom(); bytes > room.bytes) {
      throw Error(ErrorKind::Refused,
                  fmt::format("this needs {} of memory on {} for {} that cannot stay mapped, but {} allows only {}",
                              formatBytes(bytes), m_gpu.name(), leaves, room.limit, formatBytes(room.bytes)));
    }
    return {.warnings = {fmt::format("{} cannot stay mapped, and will take {} of memory on {}.", leaves,
                                     formatBytes(bytes), m_gpu.name())}};
  }

  [[nodiscard]] Delivery receive(const Shipment& shipment, const Job& job) const override {
    const Routes routes = routesOf(shipment);
    std::vector<Tensor> moved;
    moved.reserve(shipment.leaves.size());
    for (const Leaf& leaf : shipment.leaves) moved.push_back(leaf.values);
    const auto take = [&](const std::vector<std::size_t>& places, std::vector<Tensor> results) {
      for (std::size_t i = 0; i < places.size(); ++i) moved[places[i]] = std::move(results[i]);
    };
    const auto partFor = [&](const std::vector<std::size_t>& places) {
      return job.part(static_cast<double>(places.size()),
                      static_cast<double>(routes.registered.size() + routes.uploaded.size()));
    };
    take(
        routes.registered,
        PagesToRegister(valuesAt(shipment, routes.registered)).registerWith(m_gpu, m_name, partFor(routes.registered)));
    take(routes.uploaded, upload(m_gpu, valuesAt(shipment, routes.uploaded), m_name, partFor(routes.uploaded)));
    return {withLeaves(shipment.dict, moved)};
  }

 private:
  /// The places of the leaves that go each way.
  struct Routes {
    std::vector<std::size_t> unchanged;
    std::vector<std::size_t> registered;
    std::vector<std::size_t> uploaded;
  };

  [[nodiscard]] Routes routesOf(const Shipment& shipment) const {
    Routes routes;
    for (std::size_t i = 0; i < shipment.leaves.size(); ++i) {
      const Tensor& leaf = shipment.leaves[i].values;
      const GpuPlace* place = OnGpu::placeOf(leaf);
      const bool isOnThisGpu = place != nullptr && &place->memory->gpu() == &m_gpu;
      if (isOnThisGpu && leaf.dtype() == shipment.values[i].dtype() && (m_readsInPlace || !leaf.isMapped())) {
        routes.unchanged.push_back(i);
      } else if (m_readsInPlace && obstacleToRegistering(shipment.values[i]).empty()) {
        routes.registered.push_back(i);
      } else {
        routes.uploaded.push_back(i);
      }
    }
    return routes;
  }

  [[nodiscard]] static std::vector<Tensor> valuesAt(const Shipment& shipment, const std::vector<std::size_t>& places) {
    std::vector<Tensor> values;
    values.reserve(places.size());
    for (const std::size_t place : places) values.push_back(shipment.values[place]);
    return values;
  }

  Gpu& m_gpu;
  std::string m_name;
  bool m_readsInPlace;
};

}  // namespace

const DeviceFamily kCudaFamily{
    "cuda", "N", "an upload",
    [](std::string_view argument) -> DevicePtr { return std::make_unique<CudaDevice>("cuda", argument, false); },
    Gpu::descriptions};
const DeviceFamily kCudaMappedFamily{
    "cuda-mapped", "N", "stays mapped: the GPU reads the files in place",
    [](std::string_view argument) -> DevicePtr { return std::make_unique<CudaDevice>("cuda-mapped", argument, true); },
    Gpu::descriptions};

}  // namespace tdscope
