#include "core/operations/values.h"

#include "app/python/native/bindings.h"

namespace tdscope::python {
namespace {

/// A consumer renames the capsule once the tensor is its own to delete.
template <typename Managed>
nb::object capsuleOf(Managed* tensor) {
  static constexpr const char* kName = std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";
  PyObject* capsule = PyCapsule_New(tensor, kName, [](PyObject* self) {
    if (PyCapsule_IsValid(self, kName) != 0) discardDLPack(static_cast<Managed*>(PyCapsule_GetPointer(self, kName)));
  });
  if (capsule != nullptr) return nb::steal(capsule);
  discardDLPack(tensor);
  throw nb::python_error();
}

nb::object dlpackOf(const HeldSnapshot& dataset, const Key& key, const std::string& index, std::optional<bool> copies,
                    bool isVersioned) {
  const Copying copying = copies ? (*copies ? Copying::Always : Copying::Never) : Copying::IfNeeded;
  Handover values = watched("Reading", [&](const Job& job) {
    return takeValues(*dataset, {key, index}, copying, job);
  });
  return isVersioned ? capsuleOf(asVersionedDLPack(std::move(values))) : capsuleOf(asDLPack(std::move(values)));
}

/// Python's `Batches`.
class HeldBatches {
 public:
  explicit HeldBatches(Batches batches) : m_batches(std::move(batches)) {
    constexpr std::int64_t kMostBriefBytes = 64 * kMiB;
    m_isBrief = m_batches->areReadInPlace() && m_batches->layout().byteSize() <= kMostBriefBytes;
  }

  [[nodiscard]] Json layout() const {
    const BatchLayout& all = m_batches->layout();
    Json::Array fields;
    for (const auto& [key, dtype, shape] : all.fields)
      fields.emplace_back(Json::Object{{"key", key}, {"dtype", dtypeName(dtype)}, {"shape", shape}});
    return Json::Object{{"batch_size", all.batchSize}, {"fields", fields}, {"left_out", all.leftOut}};
  }

  /// The caller vouches that each address has room for its field.
  void draw(std::uint64_t number, const std::vector<std::uintptr_t>& addresses) const {
    std::vector<std::byte*> fields;
    fields.reserve(addresses.size());
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    for (const std::uintptr_t address : addresses) fields.push_back(reinterpret_cast<std::byte*>(address));
    if (m_isBrief) return runBriefly([&] { m_batches->draw(number, fields, {}); });
    runWatched("Sampling", [&](const Job& job) { m_batches->draw(number, fields, job); });
  }

 private:
  OfProcess<Batches> m_batches;
  bool m_isBrief = false;
};

HeldBatches batchesOf(const HeldSnapshot& dataset, std::int64_t batchSize, std::uint64_t seed, std::int64_t sliceLength,
                      const std::vector<Key>& keys) {
  return watched("Reading", [&](const Job& job) {
    return HeldBatches(Batches(*dataset, {batchSize, seed, sliceLength, keys}, job));
  });
}

}  // namespace

void bindValues(nb::module_& module, SnapshotClass& snapshot) {
  nb::class_<HeldBatches>(module, "Batches").def("layout", &HeldBatches::layout).def("draw", &HeldBatches::draw);
  snapshot.def("dlpack", dlpackOf, nb::arg(), nb::arg(), nb::arg().none(), nb::arg()).def("batches", batchesOf);
}

}  // namespace tdscope::python
