#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/serial/json.h"
#include "core/vocabulary/node_kind.h"
#include "core/vocabulary/storage.h"
#include "core/vocabulary/tensors/dtype.h"
#include "core/vocabulary/tensors/key.h"

namespace tdscope {

/// What a catalog knows of one node. There may be a million, so what few of them need is in EntryDetails.
struct CatalogEntry {
  std::string name;
  std::uint32_t parent = 0;
  std::uint32_t end = 0;      ///< The place after the last entry below this one.
  std::uint32_t details = 0;  ///< Its place in Catalog::details. Bare tensors share the first, which is empty.
  NodeKind kind = NodeKind::Dict;
  bool isStackedView = false;  ///< A key that all members of its parent, a lazy stack, have.
  bool followsRows = false;    ///< Its first dimension is the first batch dimension of the catalog's top.
  std::optional<DType> dtype;  ///< Set for a leaf that has values.
  StorageKind storage = StorageKind::None;
  Shape shape;  ///< A tensor's shape, a dict's batch size, or a jagged leaf's component count.
  std::int64_t byteSize = 0;
  std::optional<std::int64_t> allocatedBytes;  ///< The disk space it takes, if that was asked for and is known.
  std::string file;
  std::string remark;  ///< Why a leaf is not mapped or, for an entry with no numbers, one printable line about it.

  [[nodiscard]] bool isDict() const { return kind == NodeKind::Dict || kind == NodeKind::Stack; }
  /// True for a leaf with at least one value to read.
  [[nodiscard]] bool isReadable() const { return byteSize > 0 && storage != StorageKind::None; }
  /// A leaf's dtype, or else the kind of node.
  [[nodiscard]] std::string_view typeText() const { return dtype ? dtypeName(*dtype) : kindName(kind); }
};

struct EntryDetails {
  DictTraits traits;              ///< Any other entry has only the attributes.
  Totals totals;                  ///< Of a dict.
  std::size_t componentRank = 0;  ///< Of a jagged leaf.
  bool holdsTensorData = false;   ///< Of an opaque entry.
  std::string text;               ///< All of a damaged entry's error, or of an opaque one's description.
  Json content;                   ///< If asked for: non-tensor data, a pickle's state, or a jagged leaf's shapes.

  [[nodiscard]] bool isValid() const { return componentRank <= kMaxRank; }
};

/// A node and all that is below it, with no pointers and no values. An entry is named by its place: the top is 0,
/// parents come first, and a lazy stack's stacked views come before its members.
struct Catalog {
  std::vector<CatalogEntry> entries;
  std::vector<EntryDetails> details;

  [[nodiscard]] const EntryDetails& detailsOf(std::size_t place) const { return details[entries[place].details]; }
  [[nodiscard]] Totals totalsOf(std::size_t place) const;
  /// "[1000, 4]", or "[4, *, *]" for a jagged leaf; empty if the entry has none.
  [[nodiscard]] std::string shapeText(std::size_t place) const;
  /// From the top.
  [[nodiscard]] Key keyOf(std::size_t place) const;
  /// The entry at `key`, or its nearest ancestor that exists.
  [[nodiscard]] std::size_t nearest(const Key& key) const;
  /// A damaged entry on the way stands for everything under it. Null if absent.
  [[nodiscard]] const CatalogEntry* find(const Key& key) const;
  /// The places of the entries that have values.
  [[nodiscard]] std::vector<std::size_t> leaves() const;
  [[nodiscard]] bool isValid() const;
};

}  // namespace tdscope
