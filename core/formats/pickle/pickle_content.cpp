#include "core/formats/pickle/pickle_content.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "core/tensor/reading/checksum.h"

namespace tdscope {
namespace {

std::vector<const PickleObject*> partsOf(const PickleObject& object) {
  std::vector<const PickleObject*> parts = object.items;
  for (const auto& [key, value] : object.entries) parts.insert(parts.end(), {key, value});
  for (const PickleObject* part : {object.callee, object.arguments, object.state}) {
    if (part != nullptr) parts.push_back(part);
  }
  return parts;
}

}  // namespace

PickleContent::PickleContent(std::shared_ptr<const Pickle> pickle, const TorchStorages& storages)
    : m_pickle(std::move(pickle)) {
  findTensorData();
  for (const PickleObject* object : m_pickle->objects()) {
    const PickleObject* id = storageIdOf(*object);
    if (id == nullptr || !storages.open || m_storages.contains(id->at(2).text)) continue;
    try {
      m_storages.emplace(id->at(2).text, storages.open(id->at(2).text));
    } catch (const Error& error) {
      m_failures.emplace(id->at(2).text, error);
    }
  }
}

// Backwards from the tensors, once for all objects, since many of them may share one large graph.
void PickleContent::findTensorData() {
  std::vector<std::pair<std::size_t, std::size_t>> holders;  // a part, and what holds it
  std::vector<std::size_t> pending;
  for (const PickleObject* object : m_pickle->objects()) {
    if (object->marksTensorData()) pending.push_back(object->place);
    for (const PickleObject* part : partsOf(*object)) holders.emplace_back(part->place, object->place);
  }
  std::ranges::sort(holders);
  m_reachesTensorData.resize(m_pickle->objects().size());
  while (!pending.empty()) {
    const std::size_t place = pending.back();
    pending.pop_back();
    if (m_reachesTensorData[place]) continue;
    m_reachesTensorData[place] = true;
    auto holder = std::ranges::lower_bound(holders, std::pair(place, std::size_t{0}));
    for (; holder != holders.end() && holder->first == place; ++holder) pending.push_back(holder->second);
  }
}

std::uint64_t PickleContent::checksum(const PickleObject& object, const Job& job) const {
  Checksum checksum;
  // What stands for an object when it is met again. That ends cycles, and keeps the walk linear.
  std::unordered_map<const PickleObject*, std::uint64_t> met;
  std::vector<const PickleObject*> pending{&object};
  std::uint64_t containers = 0;
  while (!pending.empty()) {
    job.checkpoint();
    const PickleObject& next = *pending.back();
    pending.pop_back();
    if (const auto known = met.find(&next); known != met.end()) {
      checksum.add(known->second);
      continue;
    }
    std::vector<const PickleObject*> parts = partsOf(next);
    Checksum own;
    own.add(next.text);
    if (next.text.empty() && !next.stored.empty()) own.add(m_pickle->bytesOf(next), job);
    for (const std::uint64_t field : {static_cast<std::uint64_t>(next.kind), static_cast<std::uint64_t>(next.integer),
                                      std::bit_cast<std::uint64_t>(next.real), next.items.size(), parts.size()})
      own.add(field);
    if (const PickleObject* id = storageIdOf(next); id != nullptr && !(m_storages.empty() && m_failures.empty())) {
      // A storage's key is only its number in the file.
      if (const auto failure = m_failures.find(id->at(2).text); failure != m_failures.end())
        throw Error(failure->second);
      own.add(id->at(1).text);
      own.add(m_storages.at(id->at(2).text), job);
      parts.clear();
    }
    checksum.add(own.value());
    met.emplace(&next, parts.empty() ? own.value() : ++containers);  // equal strings may or may not be shared
    pending.insert(pending.end(), parts.rbegin(), parts.rend());
  }
  return checksum.value();
}

}  // namespace tdscope
