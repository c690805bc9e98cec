#include "core/service/handlers/sampling.h"

#include "core/base/text.h"
#include "core/sampling/sampler.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope {

MadeSampler makeSampler(const Dataset& dataset, const SamplerRequest& request, const Job& job) {
  const auto sampler = std::make_shared<const Sampler>(dataset, request, job);
  return {Handle(sampler), sampler->layout()};
}

std::string drawBatch(const DrawRequest& request, const Job& job) {
  const auto& sampler = request.sampler.held<Sampler>();
  const std::int64_t byteSize = sampler.layout().byteSize();
  if (byteSize > kMostSentBatchBytes) {
    throw Error(ErrorKind::Refused, "a batch of " + formatBytes(byteSize) + " is past the limit of " +
                                        formatBytes(kMostSentBatchBytes) + " for another machine's dataset");
  }
  std::string bytes(static_cast<std::size_t>(byteSize), '\0');
  std::vector<std::byte*> fields;
  auto* next = reinterpret_cast<std::byte*>(bytes.data());
  for (const BatchField& field : sampler.layout().fields)
    fields.push_back(std::exchange(next, next + field.byteSize()));
  sampler.draw(request.number, fields, job);
  return bytes;
}

std::string bytesOfLeaf(const Dataset& dataset, const BytesRequest& request) {
  const Tensor values = resolveValues(dataset, request.selection);
  const Range& positions = request.positions;
  if (positions.empty() || positions != positions.clippedTo({0, values.elementCount()}) ||
      positions.size() > kMostValueBytes / itemBytes(values.dtype()))
    throw Error(ErrorKind::Argument, "those values cannot be sent", {}, formatKey(request.selection.key));
  const std::vector<std::byte> bytes = readRegion(values, positions);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace tdscope
