#include "app/python/native/bindings.h"
#include "core/base/file.h"
#include "core/operations/listing.h"
#include "core/operations/target_options.h"
#include "core/vocabulary/requests/actions.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope::python {
namespace {

HeldSnapshot openPath(const std::string& text, const nb::dict& given, const std::string& prefix, nb::handle asker) {
  const OpenOptions options = openOptionsOf(given);
  const auto open = [&, machines = connections()](const Job& job) {
    const auto [service, path] = machines->locate(withHomeExpanded(text), Route::fromEnvironment(prefix), job);
    return Snapshot(service, service->ask(OpenRequest{path, options, true}, job).opened.at(0));
  };
  return HeldSnapshot(watched("Opening", open, asker));
}

HeldSnapshot writeSampleAt(const std::string& path) {
  return HeldSnapshot(watched("Simulating", [&, service = connections()->local()](const Job& job) {
    return Snapshot(service, service->ask(SampleRequest{withHomeExpanded(path), true}, job));
  }));
}

Json factsOf(const HeldSnapshot& dataset) {
  return Json::Object{{"name", dataset->name},
                      {"path", dataset->address()},
                      {"format", dataset->format},
                      {"batch_size", dataset->countedBatchSize()},
                      {"filled", dataset->options.rowChoice.filledOnly},
                      {"oldest_first", dataset->options.rowChoice.oldestFirst},
                      {"rows", describeRows(dataset->rows, dataset->batchSize)},
                      {"oldest_row", dataset->oldestRowNumber()},
                      {"notes", dataset->notes},
                      {"guesses", dataset->guesses()}};
}

Json nodesOf(const HeldSnapshot& dataset, const Key& key, const std::string& index, bool withContent) {
  const Catalog catalog = askBriefly(dataset, CatalogRequest{{key, index}, {.withContent = withContent}});
  Json::Array nodes;
  for (std::size_t place = 0; place < catalog.entries.size(); ++place) nodes.push_back(nodeJson(catalog, place, key));
  return nodes;
}

/// Its kind, shape, dtype and bytes, and whether it is mapped.
nb::tuple entryOf(const HeldSnapshot& dataset, const Key& key, const std::string& index) {
  const Catalog catalog = askBriefly(dataset, CatalogRequest{{key, index}, {.isTopOnly = true}});
  const CatalogEntry& entry = catalog.entries.at(0);
  return nb::make_tuple(textOfBytes(kindName(entry.kind)), tupleOf(entry.shape), textOfBytes(entry.typeText()),
                        entry.byteSize, entry.storage == StorageKind::Mapped);
}

std::string treeOf(const HeldSnapshot& dataset, const Key& key, const std::string& index) {
  return watched("Listing", [&](const Job& job) {
    const Selection selection = {key, index, index.empty() ? std::optional(kWholeCapacity) : std::nullopt};
    return listingText(*dataset, key, dataset->ask(CatalogRequest{selection, {.withAllocatedBytes = true}}, job));
  });
}

Json devicesOf(const HeldSnapshot& dataset) {
  Json::Array devices;
  for (const DeviceInfo& device :
       watched("Looking", [&](const Job&) { return dataset->service()->ask(DevicesRequest{}); }))
    devices.emplace_back(
        Json::Object{{"name", device.name}, {"description", device.description}, {"available", device.available}});
  return devices;
}

}  // namespace

OpenOptions openOptionsOf(const nb::dict& keywords) {
  OpenOptions options;
  Options declared;
  declareOpenOptions(declared, options);
  declared.setKeywords(jsonOfObject(keywords));
  return options;
}

void bindOpening(nb::module_& module, SnapshotClass& snapshot) {
  module.def("open", openPath);
  module.def("sample", writeSampleAt);
  module.def("is_address", [](const std::string& text) { return parseAddress(text).has_value(); });
  snapshot.def("is_usable", &HeldSnapshot::isUsable)
      .def("facts", factsOf)
      .def("nodes", nodesOf)
      .def("tree", treeOf)
      .def("devices", devicesOf)
      .def("find_key", [](const HeldSnapshot& dataset,
                          const std::string& text) { return askBriefly(dataset, FindKeyRequest{text}); })
      .def("entry", entryOf)
      .def("with_rows",
           [](const HeldSnapshot& dataset, bool filledOnly, bool oldestFirst) {
             const RowChoice choice{filledOnly, oldestFirst};
             if (choice == dataset->options.rowChoice) return HeldSnapshot(*dataset);
             return HeldSnapshot(watched("Opening", [&](const Job& job) {
               return Snapshot(dataset->service(), dataset->ask(ChooseRowsRequest{choice}, job));
             }));
           })
      .def("view", [](const HeldSnapshot& dataset, const Key& key, const std::string& index) {
        return HeldSnapshot(Snapshot(dataset->service(), askBriefly(dataset, ViewRequest{{key, index}})));
      });
}

}  // namespace tdscope::python
