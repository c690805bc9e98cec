#include "core/operations/values.h"

#include "app/python/native/bindings.h"
#include "core/operations/listing.h"
#include "core/vocabulary/requests/entries.h"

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

Handover take(const HeldSnapshot& dataset, const Selection& selection, Taking taking) {
  std::optional<Handover> values;
  runBriefly([&] { values = takeValuesAtOnce(*dataset, selection, taking); });
  if (values) return std::move(*values);
  return watched("Reading", [&](const Job& job) { return takeValues(*dataset, selection, taking, job); });
}

nb::object dlpackOf(const HeldSnapshot& dataset, const Key& key, const std::string& index, std::optional<bool> copies,
                    bool isVersioned, bool staysOnGpu) {
  const Copying copying = copies ? (*copies ? Copying::Always : Copying::Never) : Copying::IfNeeded;
  Handover values = take(dataset, {key, index}, {copying, staysOnGpu});
  return isVersioned ? capsuleOf(asVersionedDLPack(std::move(values))) : capsuleOf(asDLPack(std::move(values)));
}

/// Four lists. For each entry, parents first: the place of its parent, its name, a capsule of its values or else its
/// shape, and its JSON. The last is None for a tensor or a dict that fits its parent and has nothing more to say.
nb::tuple entriesWithValuesOf(const HeldSnapshot& dataset) {
  const Catalog catalog = askBriefly(dataset, CatalogRequest{{}, {.withStackedViews = false, .withContent = true}});
  const Taking taking{.staysOnGpu = true};
  const std::vector<std::size_t> leaves = catalog.leaves();
  std::vector<std::optional<Handover>> taken(leaves.size());
  if (dataset->service()->isInThisProcess()) runBriefly([&] { taken = takeLeavesAtOnce(*dataset, taking); });
  if (const auto missing = std::ranges::count_if(taken, [](const auto& each) { return !each; }); missing > 0) {
    runWatched("Reading", [&](const Job& job) {
      for (std::size_t i = 0; i < leaves.size(); ++i) {
        if (!taken.at(i))
          taken[i] =
              takeValues(*dataset, {catalog.keyOf(leaves[i])}, taking, job.part(1, static_cast<double>(missing)));
      }
    });
  }
  std::array<nb::list, 4> columns;
  auto next = taken.begin();
  for (std::size_t place = 0; place < catalog.entries.size(); ++place) {
    const CatalogEntry& entry = catalog.entries[place];
    const DictTraits& traits = catalog.detailsOf(place).traits;
    const bool fits = startsWith(entry.shape, catalog.entries[entry.parent].shape);
    const bool isPlain =
        fits && (entry.kind == NodeKind::Tensor || (entry.kind == NodeKind::Dict && traits.names.empty()));
    const nb::object values = entry.dtype ? capsuleOf(asDLPack(std::move(**next++))) : tupleOf(entry.shape);
    const Json details =
        isPlain ? Json() : std::move(nodeJson(catalog, place, {}).add("is_per_row", entry.followsRows));
    columns[0].append(entry.parent);
    columns[1].append(entry.name);
    columns[2].append(values);
    columns[3].append(details);
  }
  return nb::make_tuple(columns[0], columns[1], columns[2], columns[3]);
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
    return Json::Object{{"batch_size", all.batchSize},
                        {"fields", fields},
                        {"left_out", all.leftOut},
                        {"block_offsets", m_batches->blockOffsets()}};
  }

  /// The caller vouches that each address has room for its field.
  void draw(std::uint64_t number, const std::vector<std::uintptr_t>& addresses) const {
    std::vector<std::byte*> fields;
    fields.reserve(addresses.size());
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    for (const std::uintptr_t address : addresses) fields.push_back(reinterpret_cast<std::byte*>(address));
    run([&](const Job& job) { m_batches->draw(number, fields, job); });
  }

  /// Likewise for a whole block.
  void drawToGpu(std::uint64_t number, std::uint64_t block, std::uintptr_t stream) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    run([&](const Job& job) { m_batches->drawToGpu(number, block, reinterpret_cast<void*>(stream), job); });
  }

 private:
  void run(FunctionRef<void(const Job&)> work) const {
    if (m_isBrief) return runBriefly([&] { work({}); });
    runWatched("Sampling", work);
  }

  OfProcess<Batches> m_batches;
  bool m_isBrief = false;
};

HeldBatches batchesOf(const HeldSnapshot& dataset, std::int64_t batchSize, std::uint64_t seed, std::int64_t sliceLength,
                      const std::vector<Key>& keys, std::optional<int> gpu) {
  return watched("Reading", [&](const Job& job) {
    return HeldBatches(Batches(*dataset, {batchSize, seed, sliceLength, keys}, job, gpu));
  });
}

}  // namespace

void bindValues(nb::module_& module, SnapshotClass& snapshot) {
  nb::class_<HeldBatches>(module, "Batches")
      .def("layout", &HeldBatches::layout)
      .def("draw", &HeldBatches::draw)
      .def("draw_to_gpu", &HeldBatches::drawToGpu);
  snapshot.def("dlpack", dlpackOf, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("entries_with_values", entriesWithValuesOf)
      .def("gpu_of",
           [](const HeldSnapshot& dataset, const Key& key, const std::string& index) {
             return gpuOfLeaf(*dataset, {key, index});
           })
      .def("batches", batchesOf, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace tdscope::python
