// torch.nn.Module, whole or scripted.

#include <algorithm>
#include <set>

#include "core/formats/metadata.h"
#include "core/formats/pickle/pickled_data.h"
#include "core/formats/pickle/pickled_kinds.h"

namespace tdscope {
namespace {

bool isModule(const PickleObject& object) {
  if (object.calledName().starts_with("__torch__.")) return attributeOf(&object, "training") != nullptr;
  return attributeOf(&object, "_modules") != nullptr && attributeOf(&object, "_parameters") != nullptr;
}

/// What every module has, and is empty in most; and what only lists its parameters again.
bool isBookkeeping(const std::string& name, const PickleObject& value) {
  if (!name.starts_with('_')) return false;
  const PickleObject* sequence = sequenceOf(value);
  return value.kind == PickleObject::Kind::None || (isPlainDict(value) && value.entries.empty()) ||
         (sequence != nullptr && sequence->items.empty()) || name == "_non_persistent_buffers_set" ||
         name.starts_with("_flat_weight") || name == "_param_td";
}

class ModuleFlattener {
 public:
  ModuleFlattener(PickleTree& tree, const PickleObject& module)
      : m_tree(tree), m_dict(DictTraits{.objectClass = module.className()}) {
    addModule("", module);
  }

  [[nodiscard]] Node finish() { return Node(m_dict).withAttributes(attributesFrom(std::move(m_fields))); }

 private:
  void addModule(const std::string& prefix, const PickleObject& module) {
    checkNesting(m_open.size());
    m_open.push_back(&module);
    // As in state_dict(): its own tensors, and then those of its children.
    for (const char* group : {"_parameters", "_buffers"}) {
      if (const PickleObject* tensors = attributeOf(&module, group)) addTensors(prefix, *tensors, module);
    }
    for (const auto& [key, value] : attributesOf(module)->entries) {
      m_tree.weigh(1);
      const std::string& name = key->text;
      if (name != "_parameters" && name != "_buffers" && name != "_modules" && !isBookkeeping(name, *value))
        addMember(prefix + name, *value);
    }
    if (const PickleObject* children = attributeOf(&module, "_modules")) {
      for (const auto& [key, child] : children->entries) addMember(prefix + keyName(*key), *child);
    }
    m_open.pop_back();
  }

  void addTensors(const std::string& prefix, const PickleObject& tensors, const PickleObject& module) {
    std::set<std::string_view> unsaved;
    const PickleObject* listed = attributeOf(&module, "_non_persistent_buffers_set");
    if (const PickleObject* names = listed != nullptr ? sequenceOf(*listed) : nullptr) {
      m_tree.weigh(std::ssize(names->items));
      for (const PickleObject* name : names->items) unsaved.insert(name->text);
    }
    for (const auto& [key, tensor] : tensors.entries) {
      m_tree.weigh(1);
      if (tensor->kind == PickleObject::Kind::None) continue;
      m_tree.add(m_dict, prefix + keyName(*key), *tensor);
      if (!unsaved.contains(key->text)) continue;
      const Entry added = m_dict.entries().back();
      m_dict.adopt(added.name, added.node.withAttributes(attributesFrom({{"persistent", false}})));
    }
  }

  void addMember(const std::string& name, const PickleObject& value) {
    m_tree.weigh(std::ssize(name) + PickleTree::kNodeWeight);
    if (isModule(value)) {
      const bool isAncestor = std::ranges::count(m_open, &value) > 0;
      m_fields.emplace_back(name + ".__class__", value.className());
      if (!isAncestor) addModule(name + ".", value);
    } else if (auto plain = m_tree.valueOf(value)) {
      m_fields.emplace_back(name, std::move(*plain));
    } else {
      m_tree.add(m_dict, name, value);
    }
  }

  PickleTree& m_tree;
  TensorDict m_dict;
  Json::Object m_fields;
  std::vector<const PickleObject*> m_open;
};

}  // namespace

std::optional<Node> convertModule(PickleTree& tree, const PickleObject& object) {
  if (!isModule(object)) return std::nullopt;
  return ModuleFlattener(tree, object).finish();
}

}  // namespace tdscope
