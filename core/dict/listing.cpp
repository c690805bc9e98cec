#include "core/dict/listing.h"

#include "core/base/error.h"
#include "core/dict/stacking.h"

namespace tdscope {
namespace {

/// The plain dicts that a lazy stack comes down to, through any members that are stacks too. False if one is damaged.
bool addPlainMembers(const Node& node, SmallVector<const TensorDict*, 16>& members) {
  const auto* dict = node.as<TensorDict>();
  if (dict == nullptr) return false;
  if (!dict->isStack()) return members.push_back(dict), true;
  return std::ranges::all_of(dict->entries(), [&](const Entry& entry) { return addPlainMembers(entry.node, members); });
}

struct Room {
  std::size_t entries = 0;
  std::size_t names = 0;
  bool hasStack = false;

  /// Enough for the listing: a stack has no more keys than its first member.
  void count(const TensorDict& dict, std::size_t depth, bool recursive) {
    const std::span<const Entry> own = dict.entries();
    if (dict.isStack()) {
      hasStack = true;
      if (const auto* first = own.empty() ? nullptr : own.front().node.as<TensorDict>())
        count(*first, depth, recursive);
      return;
    }
    entries += own.size();
    names += own.size() * depth;
    if (!recursive) return;
    for (const Entry& entry : own) {
      if (const auto* inner = entry.node.as<TensorDict>()) count(*inner, depth + 1, true);
    }
  }
};

}  // namespace

template <typename Element>
class Lister {
 public:
  static Listing<Element> list(const TensorDict& dict, ListOptions options) {
    Listing<Element> listing(dict);
    Room room;
    room.count(dict, 1, options.recursive);
    const std::size_t elementBytes = room.entries * sizeof(Element);  // NOLINT(bugprone-sizeof-expression)
    listing.m_room.reset(new std::byte[elementBytes + (kHasKeys ? room.names : 0) * sizeof(std::string_view)]);
    listing.m_elements = reinterpret_cast<Element*>(listing.m_room.get());
    if (kHasValues && room.hasStack) listing.m_stacked.reserve(room.entries);
    Lister lister(listing, options, reinterpret_cast<std::string_view*>(listing.m_room.get() + elementBytes));
    lister.add(listing.m_dict);
    listing.m_size = static_cast<std::size_t>(lister.m_next - listing.m_elements);
    return listing;
  }

 private:
  static constexpr bool kHasKeys = !std::is_pointer_v<Element>;
  static constexpr bool kHasValues = !std::is_same_v<Element, KeyView>;
  using Members = SmallVector<const TensorDict*, 16>;

  Lister(Listing<Element>& listing, ListOptions options, std::string_view* names)
      : m_listing(listing), m_options(options), m_next(listing.m_elements), m_names(names) {}

  static void emit(Element*& next, std::string_view*& names, KeyView path, std::string_view name, const Node* value) {
    if constexpr (kHasKeys) {
      const KeyView key(names, path.size() + 1);
      if (!path.empty()) names = std::copy(path.begin(), path.end(), names);
      *names++ = name;
      if constexpr (kHasValues) *next++ = {key, value};
      if constexpr (!kHasValues) *next++ = key;
    } else {
      *next++ = value;
    }
  }

  void add(const TensorDict& dict) {
    if (dict.isStack()) return addStack(dict);
    if (!m_options.recursive && !m_options.leavesOnly && m_path.empty()) {
      // In locals, which stores into the list cannot be taken to change.
      Element* next = m_next;
      std::string_view* names = m_names;
      for (const Entry& entry : dict.entries()) emit(next, names, {}, entry.name, &entry.node);
      m_next = next;
      return;
    }
    for (const Entry& entry : dict.entries()) {
      const auto* inner = entry.node.as<TensorDict>();
      if (inner == nullptr || !m_options.leavesOnly) emit(m_next, m_names, m_path, entry.name, &entry.node);
      if (inner == nullptr || !m_options.recursive) continue;
      m_path.push_back(entry.name);
      add(*inner);
      m_path.pop_back();
    }
  }

  void addStack(const TensorDict& stack) {
    Members members;
    if (!addPlainMembers(stack, members) || members.empty()) return;
    const bool isFlat =
        members.size() == stack.entries().size() && members[0] == stack.entries()[0].node.as<TensorDict>() &&
        std::ranges::none_of(stack.entries(), [](const Entry& each) { return each.node.kind() == NodeKind::Stack; });
    addShared({stack, m_path.size(), isFlat}, members);
  }

  struct Outer {
    const TensorDict& stack;
    std::size_t depth;
    bool isFlat;  // the members at hand are the stack's own, one for one
  };

  /// The keys that all of `members` have, which lie at the same path in each member of a stack.
  void addShared(const Outer& outer, const Members& members) {
    SmallVector<const Node*, 16> nodes;
    for (const Entry& entry : members.front()->entries()) {
      nodes.clear();
      for (const TensorDict* member : members) nodes.push_back(member->child(entry.name));
      if (std::ranges::count(nodes, nullptr) > 0) continue;
      Members inner;
      bool isDict = true;
      bool isFlat = outer.isFlat;
      for (const Node* node : nodes) {
        const auto* dict = node->as<TensorDict>();
        isDict = isDict && dict != nullptr && addPlainMembers(*node, inner);
        isFlat = isFlat && isDict && !dict->isStack();
      }
      if (!isDict || !m_options.leavesOnly)
        emit(m_next, m_names, m_path, entry.name,
             kHasValues ? stackedValue(outer, *members.front(), nodes, entry.name) : nullptr);
      if (!isDict || !m_options.recursive || inner.empty()) continue;
      m_path.push_back(entry.name);
      addShared({outer.stack, outer.depth, isFlat}, inner);
      m_path.pop_back();
    }
  }

  const Node* stackedValue(const Outer& outer, const TensorDict& first, std::span<const Node* const> nodes,
                           const std::string& name) {
    const auto keyFrom = [&](std::size_t depth) { return childKey(toKey(KeyView(m_path).subspan(depth)), name); };
    try {
      return &m_listing.m_stacked.emplace_back(
          outer.isFlat ? stackNodes(nodes, *outer.stack.traits().stackDim, first.batchSize(), Stacking::Lazy)
                       : outer.stack.get(keyFrom(outer.depth)));
    } catch (const Error& error) {
      throw Error(error.kind(), error.cause(), error.file(), formatKey(keyFrom(0)));
    }
  }

  Listing<Element>& m_listing;
  ListOptions m_options;
  Element* m_next;
  std::string_view* m_names;
  SmallVector<std::string_view, 32> m_path;
};

Listing<KeyView> keys(const TensorDict& dict, ListOptions options) { return Lister<KeyView>::list(dict, options); }

Listing<const Node*> values(const TensorDict& dict, ListOptions options) {
  return Lister<const Node*>::list(dict, options);
}

Listing<Item> items(const TensorDict& dict, ListOptions options) { return Lister<Item>::list(dict, options); }

}  // namespace tdscope
