#include "core/formats/torchrl/priorities.h"

#include "core/expression/computed.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

Tensor readPriorities(const FileTree& tree, const std::string& folder, const Shape& batchSize) {
  const std::string metadataFile = joinPath(folder, "sampler_metadata.json");
  const Json metadata = tree.readObject(metadataFile);
  const auto number = [&](const char* name) {
    const auto whole = metadata.wholeNumber(name);
    if (const auto* real = metadata.get<double>(name); real != nullptr || whole)
      return real != nullptr ? *real : static_cast<double>(*whole);
    throw Error(ErrorKind::Format, std::string(name) + " should be a number", tree.describe(metadataFile));
  };
  const double alpha = number("_alpha");
  if (!(alpha > 0)) throw Error(ErrorKind::Format, "with this _alpha, none is stored", tree.describe(metadataFile));

  // There is a slot for each step or, where a row is a piece of a trajectory, for each row.
  const std::string file = joinPath(folder, "sumtree.memmap");
  const SourcePtr source = tree.open(file);
  Shape slots = batchSize;
  for (std::size_t last = slots.size() - 1; last > 0; --last) {
    if (checkedByteSize(slots, sizeof(double)) > source->byteSize()) slots[last] = 1;
  }
  if (checkedByteSize(slots, sizeof(double)) > source->byteSize())
    throw Error(ErrorKind::Format, "has fewer slots than the storage has steps", tree.describe(file));
  const Tensor raised = broadcastTo(Tensor(source, DType::Float64, slots), batchSize);
  // A slot that was never written is 0, and stays so.
  return computed(Unary::Relu, computed(Binary::Subtract, computed(Binary::Power, raised, 1 / alpha), number("_eps")));
}

}  // namespace

void addPriorities(const FileTree& tree, const std::string& folder, Dataset& buffer) {
  TensorDict dict = buffer.dict();
  if (!tree.has(joinPath(folder, "sumtree.memmap")) || dict.batchSize().empty()) return;
  try {
    if (dict.isStack() || dict.child(kPriorityKey[0]) != nullptr)
      throw Error(ErrorKind::Refused, "The storage has no place for " + formatKey(kPriorityKey) + ".");
    dict.set(kPriorityKey, readPriorities(tree, folder, dict.batchSize()));
    buffer.root = dict;
    buffer.showsPriorities = true;
  } catch (const Error& error) {
    buffer.notes.push_back(std::string("The priorities are not shown. ") + error.what());
  }
}

}  // namespace tdscope
