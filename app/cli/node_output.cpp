#include "app/cli/node_output.h"

#include <fmt/core.h>

#include "app/cli/text_table.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/query/node_text.h"
#include "core/tensor/transfer.h"

namespace tdscope::cli {
namespace {

/// The disk space that the leaves take, which in sparse files is less than their size. Empty unless it is known of all.
std::optional<std::int64_t> allocatedBytesOf(const Node& node) {
  if (const Tensor* values = node.values()) {
    try {
      return allocatedByteSize(*values);
    } catch (const Error&) {
      return std::nullopt;  // reading the leaf says what is wrong
    }
  }
  std::int64_t total = 0;
  if (node.as<TensorDict>() == nullptr) return total;
  for (const Entry& entry : node.as<TensorDict>()->entries()) {
    const auto bytes = allocatedBytesOf(entry.node);
    if (!bytes) return std::nullopt;
    total = saturatingAdd(total, *bytes);
  }
  return total;
}

std::vector<std::string> listingRow(std::string name, const Node& node, const Totals& totals) {
  const Tensor* values = node.values();
  const std::string type(typeText(node));
  if (values == nullptr && !node.shape()) return {std::move(name), type, oneLineText(node)};
  std::string storage = totals.badge();
  if (values != nullptr && totals.count(StorageKind::Mapped) == 0) storage += ": " + values->storage().note;
  const auto allocated = allocatedBytesOf(node);
  return {
      std::move(name),   type, shapeText(node), formatBytes(totals.bytes), allocated ? formatBytes(*allocated) : "-",
      std::move(storage)};
}

std::string listingText(const Dataset& dataset, const Key& top, const Node& node, const Totals& totals) {
  TextTable table("lllrrl", {"KEY", "TYPE", "SHAPE", "SIZE", "ALLOCATED", "STORAGE"});
  forEachListedNode(node, {}, [&](const Key& key, const Node& found) {
    if (key.empty()) return table.addRow(listingRow(top.empty() ? dataset.name : formatKey(top), found, totals));
    table.addRow(listingRow(std::string(2 * key.size(), ' ') + formatKey({key.back()}), found, totalsOf(found)));
  });
  const std::string rows = describeRows(dataset);
  return table.render() + fmt::format("\n{}, {}{}\n", dataset.format, formatCount(totals.leaves, "leaf", "leaves"),
                                      rows.empty() ? "" : ", " + rows);
}

}  // namespace

Json nodeJson(const Key& key, const Node& node) {
  Json json;
  json.add("key", key).add("kind", kindName(node.kind()));
  if (const auto* dict = node.as<TensorDict>()) {
    json.add("shape", dict->batchSize());
    if (const auto stackDim = dict->traits().stackDim) json.add("stack_dim", *stackDim);
    if (const auto& device = dict->device()) json.add("device", *device);
    if (!dict->traits().className.empty()) json.add("class", dict->traits().className);
  } else if (const Tensor* values = node.values()) {
    const auto* jagged = node.as<Jagged>();
    const Storage storage = values->storage();
    json.add(jagged != nullptr ? "shapes" : "shape", jagged != nullptr ? shapesJson(*jagged) : Json(values->shape()));
    json.add("dtype", dtypeName(values->dtype()))
        .add("bytes", values->byteSize())
        .add("mapped", storage.kind == StorageKind::Mapped);
    if (!storage.note.empty()) json.add("reason", storage.note);
  } else if (const auto* value = node.as<Value>()) {
    json.add("value", *value->json);
  } else if (const auto* opaque = node.as<Opaque>()) {
    json.add("description", opaque->description);
  } else {
    json.add("error", node.as<Damaged>()->error);
  }
  return json;
}

Json shapesJson(const Jagged& jagged) {
  Json::Array shapes;
  for (std::int64_t i = 0; i < jagged.count(); ++i) shapes.emplace_back(jagged.shapeOf(i));
  return shapes;
}

ExitStatus printListing(Console& console, const Dataset& dataset, const Selection& selection) {
  const Node node = resolve(dataset, selection);
  const Totals totals = totalsOf(node);
  if (console.wantsJson()) {
    Json::Array nodes;
    forEachListedNode(node, selection.key, [&](const Key& key, const Node& found) {
      nodes.push_back(nodeJson(key, found));
      if (const auto allocated = found.values() != nullptr ? allocatedBytesOf(found) : std::nullopt)
        nodes.back().add("allocated_bytes", *allocated);
    });
    Json json;
    json.add("path", dataset.path).add("format", dataset.format);
    json.add("bytes", totals.bytes);
    if (const auto allocated = allocatedBytesOf(node)) json.add("allocated_bytes", *allocated);
    if (dataset.rows.oldestRow != 0 || dataset.rows.order != RingOrder::Known)
      json.add("oldest_row", dataset.rows.oldestRow)
          .add("oldest_row_estimated", dataset.rows.order != RingOrder::Known);
    if (dataset.rows.filledRows)
      json.add("filled_rows", *dataset.rows.filledRows).add("filled_rows_estimated", dataset.rows.isEstimated);
    console.printJson(std::move(json.add("nodes", std::move(nodes))));
  } else {
    console.print(listingText(dataset, selection.key, node, totals));
  }
  return totals.damaged > 0 ? ExitStatus::Findings : ExitStatus::Done;
}

}  // namespace tdscope::cli
