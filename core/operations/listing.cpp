#include "core/operations/listing.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/operations/text_table.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope {
namespace {

std::vector<std::string> listingRow(std::string name, const Catalog& catalog, std::size_t place) {
  const CatalogEntry& entry = catalog.entries[place];
  const std::string type(entry.typeText());
  if (!entry.dtype && !entry.isDict()) return {std::move(name), type, entry.remark};
  const Totals totals = catalog.totalsOf(place);
  std::string storage = totals.badge();
  if (entry.dtype && entry.storage != StorageKind::Mapped) storage += ": " + entry.remark;
  const std::string allocated = entry.allocatedBytes ? formatBytes(*entry.allocatedBytes) : "-";
  return {std::move(name), type, catalog.shapeText(place), formatBytes(totals.bytes), allocated, std::move(storage)};
}

/// What the file says about an entry, in rows below its own.
void addTraitRows(TextTable& table, const std::string& indent, const DictTraits& traits) {
  constexpr std::size_t kMostListed = 8;
  constexpr std::size_t kLongestText = 100;
  if (!traits.objectClass.empty()) table.addRow({indent + "@class", "", printable(traits.objectClass)});
  if (!traits.names.empty()) table.addRow({indent + "@names", "", printable(traits.namesAsJson().dump())});
  if (!traits.attributes) return;
  const std::span<const Json::Member> members = *traits.attributes->as<Json::Object>();
  for (const auto& [name, value] : members.first(std::min(members.size(), kMostListed)))
    table.addRow({indent + "@" + printableUpTo(name, kLongestText), "",
                  printableUpTo(value.dump(Json::NonFinite::AsPython), kLongestText)});
  if (members.size() > kMostListed)
    table.addRow(
        {indent + "@…", "", fmt::format("{} more attributes; --json lists all", members.size() - kMostListed)});
}

}  // namespace

Json nodeJson(const Catalog& catalog, std::size_t place, const Key& top) {
  const CatalogEntry& entry = catalog.entries[place];
  const EntryDetails& details = catalog.detailsOf(place);
  const Key key = joinKeys(top, catalog.keyOf(place));
  if (entry.kind == NodeKind::Damaged) return damagedJson(key, details.text);
  Json json;
  json.add("key", key).add("kind", kindName(entry.kind));
  if (entry.isDict()) {
    json.add("shape", entry.shape);
    if (const auto stackDim = details.traits.stackDim) json.add("stack_dim", *stackDim);
    if (const auto& device = details.traits.device) json.add("device", *device);
    if (!details.traits.shownClass().empty()) json.add("class", details.traits.shownClass());
    if (!details.traits.names.empty()) json.add("names", details.traits.namesAsJson());
  } else if (entry.dtype) {
    const bool isJagged = entry.kind == NodeKind::Jagged;
    json.add(isJagged ? "shapes" : "shape", isJagged ? details.content : Json(entry.shape));
    json.add("dtype", dtypeName(*entry.dtype))
        .add("bytes", entry.byteSize)
        .add("mapped", entry.storage == StorageKind::Mapped);
    if (!entry.remark.empty()) json.add("reason", entry.remark);
  } else if (entry.kind == NodeKind::Value) {
    json.add("value", details.content);
  } else {
    json.add("description", details.text);
    if (!details.content.isNull()) json.add("state", details.content);
  }
  if (details.traits.attributes) json.add("attributes", *details.traits.attributes);
  return json;
}

Json damagedJson(const Key& key, const std::string& error) {
  return Json::Object{{"key", key}, {"kind", kindName(NodeKind::Damaged)}, {"error", error}};
}

Json listingJson(const Snapshot& dataset, const Key& top, const Catalog& catalog) {
  Json::Array nodes;
  for (std::size_t place = 0; place < catalog.entries.size(); ++place) {
    const CatalogEntry& entry = catalog.entries[place];
    nodes.push_back(nodeJson(catalog, place, top));
    if (entry.dtype && entry.allocatedBytes) nodes.back().add("allocated_bytes", *entry.allocatedBytes);
  }
  Json json;
  json.add("path", dataset.address()).add("format", dataset.format).add("bytes", catalog.totalsOf(0).bytes);
  if (const auto allocated = catalog.entries[0].allocatedBytes) json.add("allocated_bytes", *allocated);
  const RowModel& rows = dataset.rows;
  if (rows.oldestRow != 0 || rows.order != RingOrder::Known)
    json.add("oldest_row", rows.oldestRow).add("oldest_row_estimated", rows.order != RingOrder::Known);
  if (rows.filledRows) json.add("filled_rows", *rows.filledRows).add("filled_rows_estimated", rows.isEstimated);
  json.add("nodes", std::move(nodes));
  return json;
}

std::string listingText(const DatasetFacts& dataset, const Key& top, const Catalog& catalog) {
  TextTable table("lllrrl", {"KEY", "TYPE", "SHAPE", "SIZE", "ALLOCATED", "STORAGE"});
  table.addRow(listingRow(top.empty() ? dataset.name : formatKey(top), catalog, 0));
  addTraitRows(table, "  ", catalog.detailsOf(0).traits);
  std::vector<std::size_t> depths(catalog.entries.size());
  for (std::size_t place = 1; place < depths.size(); ++place) depths[place] = depths[catalog.entries[place].parent] + 1;
  table.addInParallel(depths.size() - 1, [&](std::size_t i, TextTable& part) {
    const std::size_t place = i + 1;
    const CatalogEntry& entry = catalog.entries[place];
    part.addRow(listingRow(std::string(2 * depths[place], ' ') + formatKey({entry.name}), catalog, place));
    if (entry.details != 0)
      addTraitRows(part, std::string(2 * depths[place] + 2, ' '), catalog.detailsOf(place).traits);
  });
  const std::string rows = describeRows(dataset.rows, dataset.batchSize);
  return table.render() + fmt::format("\n{}, {}{}\n", printable(dataset.format),
                                      formatCount(catalog.totalsOf(0).leaves, "leaf", "leaves"),
                                      rows.empty() ? "" : ", " + rows);
}

ExitStatus presentListing(FrontEnd& frontEnd, const Snapshot& dataset, const Selection& selection) {
  const Catalog catalog = dataset.ask(
      CatalogRequest{selection, {.withAllocatedBytes = true, .withContent = frontEnd.form() == FrontEnd::Form::Json}});
  frontEnd.present({[&] { return listingJson(dataset, selection.key, catalog); },
                    {},
                    [&](Answer::Print print) { print(listingText(dataset, selection.key, catalog)); }});
  return catalog.totalsOf(0).damaged > 0 ? ExitStatus::Findings : ExitStatus::Done;
}

}  // namespace tdscope
