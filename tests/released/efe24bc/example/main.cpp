// Opens a replay buffer, samples a batch, and hands one of its tensors over through DLPack with no copy.

#include <dlpack/dlpack.h>
#include <tdscope/dataset.h>

#include <exception>
#include <iostream>

namespace td = tdscope::v1;

namespace {

/// Stands in for torch's at::fromDLPack, or any other consumer. It writes, as they may.
void consume(DLManagedTensor* batch) {
  auto* values = static_cast<float*>(batch->dl_tensor.data);
  std::cout << "the consumer got " << batch->dl_tensor.shape[0] << " rows that start with " << values[0];
  values[0] += 1000;
  std::cout << ", and wrote " << values[0] << " there\n";
  batch->deleter(batch);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: sample_batch BUFFER");
  const td::Dataset buffer = td::Dataset::open(argv[1]);
  const td::Tensor observations = buffer.sampleRun(256, /*seed=*/1).tensor("observation");
  if (observations.dtype() != "float32") throw std::runtime_error("this example takes float32 observations");

  const double largest = observations.statistics().max;
  consume(observations.toDLPack(td::Copy::Never));
  const bool unchanged = observations.statistics().max == largest;
  std::cout << "the file is " << (unchanged ? "unchanged" : "changed") << "\n";
  return unchanged ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
