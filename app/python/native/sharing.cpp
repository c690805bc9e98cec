#include "core/vocabulary/requests/sharing.h"

#include <fcntl.h>

#include "app/python/native/bindings.h"
#include "core/platform/files.h"

namespace tdscope::python {
namespace {

template <typename Value>
Value field(nb::handle object, const char* name) {
  return nb::cast<Value>(object.attr(name));
}

using Sizes = std::vector<std::int64_t>;

/// Of a tdscope._held.Place.
HeldTensor heldTensorOf(nb::handle place) {
  return {field<std::uint64_t>(place, "address"), field<std::int64_t>(place, "item_bytes"),
          shapeOf(field<Sizes>(place, "shape")), field<Sizes>(place, "byte_strides"),
          field<std::string>(place, "device")};
}

NodeKind kindNamed(const std::string& name) {
  for (const NodeKind kind : {NodeKind::Dict, NodeKind::Stack, NodeKind::Tensor, NodeKind::Jagged, NodeKind::Value}) {
    if (kindName(kind) == name) return kind;
  }
  return NodeKind::Opaque;
}

/// Adds a tdscope._held.Node, and all below it.
void addHeldEntries(nb::handle node, std::vector<HeldEntry>& entries) {
  const nb::object children = node.attr("children");
  HeldEntry entry{
      .name = field<std::string>(node, "name"),
      .kind = kindNamed(field<std::string>(node, "kind")),
      .childCount = static_cast<std::int64_t>(nb::len(children)),
      .traits = {shapeOf(field<Sizes>(node, "batch_size")), field<std::optional<std::string>>(node, "device"),
                 field<std::optional<std::size_t>>(node, "stack_dim"), field<std::string>(node, "class_name")},
      .content = jsonOfObject(node.attr("content")),
      .role = field<bool>(node, "is_per_row") ? DataRole::PerRow : DataRole::Shared};
  if (entry.kind == NodeKind::Tensor || entry.kind == NodeKind::Jagged) {
    const nb::object leaf = node.attr("leaf");
    entry.tensor = heldTensorOf(leaf.attr("place"));
    entry.dtype = parseDType(field<std::string>(leaf, "dtype"));
    entry.differsFromItsBytes = field<bool>(leaf, "differs_from_its_bytes");
    for (const Sizes& component : field<std::vector<Sizes>>(node, "component_shapes")) {
      entry.componentRank = component.size();
      entry.componentSizes.insert(entry.componentSizes.end(), component.begin(), component.end());
    }
  }
  entries.push_back(std::move(entry));
  for (const nb::handle child : children) addHeldEntries(child, entries);
}

/// Of a tdscope._held.Tree.
SharedSnapshot share(nb::handle tree, SnapshotReader reader) {
  ShareRequest request{.name = field<std::string>(tree.attr("root"), "name"),
                       .folder = field<std::string>(tree, "folder"),
                       .reader = reader};
  addHeldEntries(tree.attr("root"), request.entries);
  if (const nb::object buffer = tree.attr("buffer"); !buffer.is_none()) {
    request.buffer = {field<std::int64_t>(buffer, "length"), field<std::size_t>(buffer, "ndim"),
                      field<std::optional<std::int64_t>>(buffer, "cursor")};
  }
  return watched("Looking",
                 [&, service = connections()->local()](const Job& job) { return service->ask(request, job); });
}

/// Python owns the descriptor, so that it can close it in a fork's child.
std::pair<int, Json> shareValues(nb::handle tree, bool isForThisProcess) {
  const SharedSnapshot snapshot =
      share(tree, isForThisProcess ? SnapshotReader::ThisProcess : SnapshotReader::AnotherProcess);
  Json::Array slots;
  for (const auto& [entry, byteOffset, rows] : snapshot.toFill)
    slots.emplace_back(Json::Array{std::uint64_t{entry}, byteOffset, rows ? Json(*rows) : Json()});
  const int descriptor = ::open(snapshot.path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) throw systemError(errno, "be opened", snapshot.path);
  return {descriptor, slots};
}

HeldSnapshot openShared(const OpenSharedRequest& request) {
  return HeldSnapshot(watched("Opening", [&, service = connections()->local()](const Job& job) {
    return Snapshot(service, service->ask(request, job));
  }));
}

HeldSnapshot outlineOf(nb::handle tree) { return openShared({share(tree, SnapshotReader::Nobody).path}); }

/// `owner` lives for as long as any of its memory on a GPU is in use.
HeldSnapshot openOwnSnapshot(const std::string& path, const nb::dict& options, nb::object owner) {
  const std::shared_ptr<const PyObject> kept(owner.release().ptr(), [](PyObject* object) {
    if (!nb::is_alive()) return;
    const nb::gil_scoped_acquire gil;
    Py_DECREF(object);
  });
  return openShared({path, openOptionsOf(options), Handle(kept)});
}

Json storageLocationOf(const nb::list& places) {
  StorageLocationRequest request;
  for (const nb::handle place : places) request.tensors.push_back(heldTensorOf(place));
  Json::Array verdicts;
  for (const auto& [storage, file, offset, reason, copiedBytes] : watched(
           "Looking", [&, service = connections()->local()](const Job& job) { return service->ask(request, job); })) {
    verdicts.emplace_back(Json::Object{{"mapped", storage == StorageKind::Mapped},
                                       {"file", file.empty() ? Json() : Json(file)},
                                       {"offset", file.empty() ? Json() : Json(offset)},
                                       {"reason", reason},
                                       {"copied_bytes", copiedBytes}});
  }
  return verdicts;
}

}  // namespace

void bindSharing(nb::module_& module) {
  module.def("path_of_descriptor", platform::pathOfDescriptorForOthers);
  module.def("share", shareValues)
      .def("outline", outlineOf)
      .def("open_shared", openOwnSnapshot)
      .def("storage_locations", storageLocationOf);
}

}  // namespace tdscope::python
