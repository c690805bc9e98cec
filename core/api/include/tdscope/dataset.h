#pragma once

// The whole of tdscope's promised C++ interface. A program written against tdscope::v1 builds with every later release.
//
// Nothing here changes a file. Every failure is a std::runtime_error that names the file or key and the cause. All
// classes are cheap values that keep alive what they need, and are safe to use from several threads at once.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// From <dlpack/dlpack.h>.
struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace tdscope::v1 {

/// A bool counts as 0 or 1, and a complex value by its magnitude.
struct Statistics {
  std::int64_t count = 0;
  std::int64_t nan = 0;
  std::int64_t inf = 0;
  std::int64_t zeros = 0;
  // Over the finite values, and NaN if there are none.
  double min = 0;
  double max = 0;
  double mean = 0;
  double std = 0;  ///< Of the population.
};

/// Whether a tensor that cannot be handed over in place may be copied instead.
enum class Copy : std::uint8_t { Never, IfNeeded };

/// A view of a leaf. Only copyTo(), statistics() and the two for DLPack touch the disk.
class Tensor {
 public:
  [[nodiscard]] std::vector<std::int64_t> shape() const;
  /// torch's name, without "torch.".
  [[nodiscard]] std::string dtype() const;
  [[nodiscard]] std::int64_t byteSize() const;
  /// True where the values are read from a mapping of their file.
  [[nodiscard]] bool isMapped() const;

  /// A view by NumPy's syntax, such as "10:20, 0".
  [[nodiscard]] Tensor slice(std::string_view index) const;

  /// In C order. `out` must have byteSize() bytes.
  void copyTo(std::span<std::byte> out) const;
  [[nodiscard]] Statistics statistics() const;

  /// Hands the values over as a tensor on the CPU. Its consumer must call its deleter, and may do so after everything
  /// else is gone.
  ///
  /// A mapped view is not copied, unless it is picked by a list, runs backwards, or is unaligned in its file. It gets
  /// a copy-on-write mapping of its own, so the consumer may write, and neither the file nor any other view changes.
  /// What another program then cuts off the file reads as zeros, and standard error is told.
  [[nodiscard]] DLManagedTensor* toDLPack(Copy copy = Copy::IfNeeded) const;
  /// The same by the protocol of DLPack 1, whose flags say whether it is a copy.
  [[nodiscard]] DLManagedTensorVersioned* toDLPackVersioned(Copy copy = Copy::IfNeeded) const;

 private:
  friend class Dataset;
  struct State;
  explicit Tensor(std::shared_ptr<const State> state);

  std::shared_ptr<const State> m_state;
};

struct SamplerOptions {
  std::uint64_t seed = 0;
  /// If not 0, a batch is made of runs of so many steps, end to end. Each lies within one episode.
  std::int64_t sliceLength = 0;
  /// Tensors or dicts. By default, every tensor that has a value for each row.
  std::vector<std::string> keys{};  // NOLINT(readability-redundant-member-init): -Wextra lets callers leave it out
};

/// Random batches of the filled rows, with replacement. The same seed and number always give the same batch.
class Sampler {
 public:
  struct Field {
    std::string key;
    std::string dtype;
    std::vector<std::int64_t> shape;
    std::int64_t byteSize = 0;
  };

  [[nodiscard]] const std::vector<Field>& fields() const;
  /// Writes one batch into the caller's memory, in C order. `out` has each field's byteSize bytes.
  void fill(std::uint64_t number, std::span<const std::span<std::byte>> out) const;

 private:
  friend class Dataset;
  struct State;
  explicit Sampler(std::shared_ptr<const State> state);

  std::shared_ptr<const State> m_state;
};

/// Nested tensors under one batch size. A key is "next/reward", or a JSON list such as ["a/b","c"].
class Dataset {
 public:
  /// Any format that tdscope reads; opening reads little but its metadata. A replay buffer has its filled rows, oldest
  /// first.
  [[nodiscard]] static Dataset open(const std::string& path);

  [[nodiscard]] std::vector<std::int64_t> batchSize() const;
  /// Of every tensor, at any depth.
  [[nodiscard]] std::vector<std::string> keys() const;
  /// What is wrong with each entry that could not be opened. The others are usable all the same.
  [[nodiscard]] std::vector<std::string> damage() const;
  /// A sentence for the filled length and one for the order of the rows, where nothing records them and they are
  /// guessed.
  [[nodiscard]] std::vector<std::string> guesses() const;
  [[nodiscard]] Tensor tensor(std::string_view key) const;

  // Views along the batch dimensions, which read nothing.

  /// By NumPy's syntax.
  [[nodiscard]] Dataset slice(std::string_view index) const;
  /// `count` rows at random, with replacement. Handing one of its tensors over gathers it, in one copy.
  [[nodiscard]] Dataset sampleRows(std::int64_t count, std::uint64_t seed) const;
  /// `count` rows in a row from a random start. They never span the place where a ring buffer wraps, so the tensors of
  /// a mapped dataset can be handed over with no copy.
  [[nodiscard]] Dataset sampleRun(std::int64_t count, std::uint64_t seed) const;

  /// For a training loop. With a slice length, it first reads where the episodes end.
  [[nodiscard]] Sampler sampler(std::int64_t batchSize, const SamplerOptions& options = {}) const;

 private:
  struct State;
  explicit Dataset(std::shared_ptr<const State> state);

  std::shared_ptr<const State> m_state;
};

}  // namespace tdscope::v1
