#include "core/container/listing.h"

#include "core/base/error.h"
#include "core/dict/stack_nodes.h"

namespace tdscope {
namespace {

using Members = std::vector<const TensorDict*>;

/// The plain dicts that a lazy stack comes down to, through any members that are stacks too. False if one is damaged.
bool addPlainMembers(const Node& node, Members& members) {
  const auto* dict = node.as<TensorDict>();
  if (dict == nullptr) return false;
  if (!dict->isStack()) {
    members.push_back(dict);
    return true;
  }
  return std::ranges::all_of(dict->entries(), [&](const Entry& entry) { return addPlainMembers(entry.node, members); });
}

struct ListingSize {
  std::size_t entries = 0;
  std::size_t names = 0;
  bool hasStack = false;

  /// Enough for the listing: a stack has no more keys than its first member.
  void add(const TensorDict& dict, std::size_t depth, bool recursive) {
    const std::span<const Entry> own = dict.entries();
    if (dict.isStack()) {
      hasStack = true;
      if (const auto* first = own.empty() ? nullptr : own.front().node.as<TensorDict>()) add(*first, depth, recursive);
      return;
    }
    entries += own.size();
    names += own.size() * depth;
    if (!recursive) return;
    for (const Entry& entry : own) {
      if (const auto* inner = entry.node.as<TensorDict>()) add(*inner, depth + 1, true);
    }
  }
};

}  // namespace

template <typename Element>
class Lister {
 public:
  static Listing<Element> list(const TensorDict& dict, ListOptions options) {
    Listing<Element> listing(dict);
    // Elements point into these vectors, which must therefore never move.
    ListingSize size;
    size.add(dict, 1, options.recursive);
    listing.m_elements.reserve(size.entries);
    if (kHasKeys) listing.m_names.reserve(size.names);
    if (kHasValues && size.hasStack) listing.m_stacked.reserve(size.entries);
    Lister(listing, options).add(listing.m_dict);
    return listing;
  }

 private:
  static constexpr bool kHasKeys = !std::is_pointer_v<Element>;
  static constexpr bool kHasValues = !std::is_same_v<Element, KeyView>;

  Lister(Listing<Element>& listing, ListOptions options) : m_listing(listing), m_options(options) {}

  KeyView storeKey(std::string_view name) {
    std::vector<std::string_view>& names = m_listing.m_names;
    const std::size_t start = names.size();
    names.insert(names.end(), m_path.begin(), m_path.end());
    names.push_back(name);
    return KeyView(names).subspan(start);
  }

  void append(std::string_view name, const Node* value) {
    if constexpr (kHasKeys && kHasValues) {
      m_listing.m_elements.push_back({storeKey(name), value});
    } else if constexpr (kHasKeys) {
      m_listing.m_elements.push_back(storeKey(name));
    } else {
      m_listing.m_elements.push_back(value);
    }
  }

  void add(const TensorDict& dict) {
    if (dict.isStack()) {
      addStack(dict);
      return;
    }
    for (const Entry& entry : dict.entries()) {
      const auto* inner = entry.node.as<TensorDict>();
      if (inner == nullptr || !m_options.leavesOnly) append(entry.name, &entry.node);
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

  /// The outermost lazy stack on the way, and how many names lead to it.
  struct Outer {
    const TensorDict& stack;
    std::size_t depth;
    bool isFlat;  // the members at hand are the stack's own, one for one
  };

  /// The keys that all of `members` have, which lie at the same path in each member of a stack.
  void addShared(const Outer& outer, const Members& members) {
    std::vector<const Node*> nodes;
    for (const Entry& entry : members.front()->entries()) {
      nodes.clear();
      for (const TensorDict* member : members) nodes.push_back(member->child(entry.name));
      if (std::ranges::count(nodes, nullptr) > 0) continue;
      Members inner;
      inner.reserve(members.size());
      bool isDict = true;
      bool isFlat = outer.isFlat;
      for (const Node* node : nodes) {
        const auto* dict = node->as<TensorDict>();
        isDict = isDict && dict != nullptr && addPlainMembers(*node, inner);
        isFlat = isFlat && isDict && !dict->isStack();
      }
      if (!isDict || !m_options.leavesOnly)
        append(entry.name, kHasValues ? stackedValue(outer, *members.front(), nodes, entry.name) : nullptr);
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
      if (!outer.isFlat) return &m_listing.m_stacked.emplace_back(outer.stack.get(keyFrom(outer.depth)));
      std::vector<Node> shares;
      shares.reserve(nodes.size());
      for (const Node* node : nodes) shares.push_back(*node);
      return &m_listing.m_stacked.emplace_back(
          stackNodes(std::move(shares), *outer.stack.traits().stackDim, first.batchSize()));
    } catch (const Error& error) {
      throw Error(error.kind(), error.cause(), error.file(), formatKey(keyFrom(0)));
    }
  }

  Listing<Element>& m_listing;
  ListOptions m_options;
  std::vector<std::string_view> m_path;
};

Listing<KeyView> keys(const TensorDict& dict, ListOptions options) { return Lister<KeyView>::list(dict, options); }

Listing<const Node*> values(const TensorDict& dict, ListOptions options) {
  return Lister<const Node*>::list(dict, options);
}

Listing<Item> items(const TensorDict& dict, ListOptions options) { return Lister<Item>::list(dict, options); }

}  // namespace tdscope
