#include "ui/state/outline.h"

#include <QStringList>

namespace tdscope::ui {
namespace {

void addChildren(std::vector<Outline::Item>& items, std::size_t parent) {
  const auto* dict = items[parent].node->as<TensorDict>();
  if (dict == nullptr) {
    items[parent].totals = totalsOf(*items[parent].node);
    return;
  }
  const auto add = [&](const Entry& entry) {
    const std::size_t child = items.size();
    const std::string prefix = parent == 0 ? "" : items[parent].searchText + "/";
    items.push_back({&entry.node,
                     &entry.name,
                     parent,
                     {},
                     {},
                     prefix + QString::fromStdString(entry.name).toLower().toStdString()});
    addChildren(items, child);
    items[parent].children.push_back(child);
    return child;
  };
  for (const Entry& view : dict->stackedViews()) add(view);
  for (const Entry& entry : dict->entries()) {
    const std::size_t child = add(entry);
    items[parent].totals.add(items[child].totals);
  }
}

}  // namespace

OutlinePtr Outline::of(DatasetPtr dataset) {
  auto outline = std::make_shared<Outline>();
  outline->items.push_back({&dataset->root, &dataset->name});
  outline->dataset = std::move(dataset);
  addChildren(outline->items, 0);
  return outline;
}

Key Outline::keyOf(std::size_t item) const {
  Key key;
  for (; item != 0; item = items[item].parent) key.insert(key.begin(), *items[item].name);
  return key;
}

std::size_t Outline::find(const Key& key) const {
  std::size_t item = 0;
  for (const std::string& name : key) {
    const auto* dict = items[item].node->as<TensorDict>();
    const Node* child = dict != nullptr ? dict->child(name) : nullptr;
    if (child == nullptr) break;
    const std::vector<std::size_t>& children = items[item].children;
    const auto place = dict->placeOf(name);  // stacked views, which have none, come first
    item = place ? children[dict->stackedViews().size() + *place]
                 : *std::ranges::find_if(children, [&](std::size_t other) { return items[other].node == child; });
  }
  return item;
}

KeyFilter::KeyFilter(const QString& text) {
  for (const QString& word : text.toLower().split(' ', Qt::SkipEmptyParts)) m_words.push_back(word.toStdString());
}

bool KeyFilter::matches(const Outline::Item& item) const {
  return std::ranges::all_of(m_words,
                             [&](const std::string& word) { return item.searchText.find(word) != std::string::npos; });
}

}  // namespace tdscope::ui
