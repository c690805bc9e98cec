#include "tdscope/dataset.h"

#include <fmt/format.h>

#include <limits>
#include <random>

#include "core/analysis/statistics.h"
#include "core/base/error.h"
#include "core/dict/node_index.h"
#include "core/dict/typed_key.h"
#include "core/dict/walk.h"
#include "core/open/open.h"
#include "core/sampling/sampler.h"
#include "core/tensor/hand_over.h"
#include "core/tensor/transfer.h"

namespace tdscope::v1 {
namespace {

std::vector<std::int64_t> asVector(const Shape& shape) { return {shape.begin(), shape.end()}; }

Copying copyingOf(Copy copy) { return copy == Copy::Never ? Copying::Never : Copying::IfNeeded; }

}  // namespace

struct Tensor::State {
  tdscope::Tensor values;
};

Tensor::Tensor(std::shared_ptr<const State> state) : m_state(std::move(state)) {}

std::vector<std::int64_t> Tensor::shape() const { return asVector(m_state->values.shape()); }
std::string Tensor::dtype() const { return std::string(dtypeName(m_state->values.dtype())); }
std::int64_t Tensor::byteSize() const { return m_state->values.byteSize(); }
bool Tensor::isMapped() const { return m_state->values.isMapped(); }

Tensor Tensor::slice(std::string_view index) const {
  return Tensor(std::make_shared<const State>(State{m_state->values[parseIndex(index)]}));
}

void Tensor::copyTo(std::span<std::byte> out) const {
  if (std::ssize(out) != byteSize())
    throw Error(ErrorKind::Argument, fmt::format("the tensor has {} bytes, and not {}", byteSize(), out.size()));
  copyToMemory(m_state->values, out, {});
}

Statistics Tensor::statistics() const {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  const auto [count, nan, inf, zeros, finite] = computeStatistics(m_state->values);
  if (!finite) return {count, nan, inf, zeros, kNone, kNone, kNone, kNone};
  return {count, nan, inf, zeros, toDouble(finite->min), toDouble(finite->max), finite->mean, finite->std};
}

DLManagedTensor* Tensor::toDLPack(Copy copy) const {
  return asDLPack(handOverValues(m_state->values, copyingOf(copy)));
}

DLManagedTensorVersioned* Tensor::toDLPackVersioned(Copy copy) const {
  return asVersionedDLPack(handOverValues(m_state->values, copyingOf(copy)));
}

struct Sampler::State {
  tdscope::Sampler sampler;
  std::vector<Field> fields;
};

Sampler::Sampler(std::shared_ptr<const State> state) : m_state(std::move(state)) {}

const std::vector<Sampler::Field>& Sampler::fields() const { return m_state->fields; }

void Sampler::fill(std::uint64_t number, std::span<const std::span<std::byte>> out) const {
  std::vector<std::byte*> starts;
  starts.reserve(out.size());
  for (std::size_t i = 0; i < out.size(); ++i) {
    if (i < fields().size() && std::ssize(out[i]) != fields()[i].byteSize) {
      throw Error(ErrorKind::Argument, fmt::format("takes {} bytes, and not {}", fields()[i].byteSize, out[i].size()),
                  {}, fields()[i].key);
    }
    starts.push_back(out[i].data());
  }
  m_state->sampler.draw(number, starts);
}

struct Dataset::State {
  Node stored;  // the rows as they lie, so that a run of them is a plain view
  Ring ring;
  std::vector<std::string> guesses;
  std::size_t timeAxis = 0;

  [[nodiscard]] Node inOrder(const Index& index = {}) const { return indexByAge(ring, stored, index); }

  /// Throws Error unless there are at least so many.
  [[nodiscard]] std::int64_t rowCount(std::int64_t wanted, std::int64_t needed) const {
    const Shape batchSize = stored.shape().value_or(Shape());
    if (wanted >= 0 && !batchSize.empty() && batchSize[0] >= needed) return batchSize[0];
    throw Error(ErrorKind::Argument,
                fmt::format("{} rows cannot be sampled from the batch size {}", wanted, formatShape(batchSize)));
  }

  static std::shared_ptr<const State> of(Node node, std::vector<std::string> guesses, Ring ring = {},
                                         std::size_t timeAxis = 0) {
    node.throwIfDamaged();
    return std::make_shared<const State>(State{std::move(node), ring, std::move(guesses), timeAxis});
  }
};

Dataset::Dataset(std::shared_ptr<const State> state) : m_state(std::move(state)) {}

Dataset Dataset::open(const std::string& path) {
  const DatasetPtr opened = openDataset(path);
  return Dataset(State::of(resolve(*opened, {}), describeGuesses(opened->rows), ringOf(*opened, inTimeOrder(*opened)),
                           opened->rows.timeAxis));
}

std::vector<std::int64_t> Dataset::batchSize() const { return asVector(m_state->stored.shape().value_or(Shape())); }

std::vector<std::string> Dataset::keys() const {
  std::vector<std::string> keys;
  forEachListedNode(m_state->stored, {}, [&](const Key& key, const Node& node) {
    if (node.as<tdscope::Tensor>() != nullptr) keys.push_back(formatKey(key));
  });
  return keys;
}

std::vector<std::string> Dataset::damage() const {
  std::vector<std::string> errors;
  forEachNode(m_state->stored, {}, [&](const Key&, const Node& node) {
    if (const auto* damaged = node.as<Damaged>()) errors.push_back(damaged->error);
  });
  return errors;
}

std::vector<std::string> Dataset::guesses() const { return m_state->guesses; }

Tensor Dataset::tensor(std::string_view key) const {
  const tdscope::Dataset ordered{.root = m_state->inOrder()};
  const Key found = findTypedKey(ordered.root, key);
  if (ordered.root.at(found).as<Jagged>() != nullptr)
    throw Error(ErrorKind::Argument, "is jagged; slice the dataset to one row first", {}, std::string(key));
  return Tensor(std::make_shared<const Tensor::State>(Tensor::State{resolveValues(ordered, {found})}));
}

Dataset Dataset::slice(std::string_view index) const {
  const Node rows = m_state->inOrder(parseIndex(index));
  const bool keepsDimensions = rows.shape().value_or(Shape()).size() == batchSize().size();
  return Dataset(State::of(rows, guesses(), {}, keepsDimensions ? m_state->timeAxis : 0));
}

Dataset Dataset::sampleRows(std::int64_t count, std::uint64_t seed) const {
  std::uniform_int_distribution<std::int64_t> anyRow(0, m_state->rowCount(count, 1) - 1);
  std::mt19937_64 random(seed);
  IndexList rows(static_cast<std::size_t>(count));
  for (std::int64_t& row : rows) row = anyRow(random);
  return Dataset(State::of(indexNode(m_state->stored, {rows}), guesses()));
}

Dataset Dataset::sampleRun(std::int64_t count, std::uint64_t seed) const {
  // A run lies within the newer rows, which are stored before the oldest, or within the older ones.
  const std::int64_t rows = m_state->rowCount(count, count);
  const std::int64_t wrapPoint = m_state->ring.oldestRow;
  const std::int64_t newerStarts = std::max<std::int64_t>(wrapPoint - count + 1, 0);
  const std::int64_t starts = newerStarts + std::max<std::int64_t>(rows - wrapPoint - count + 1, 0);
  if (starts == 0)
    throw Error(ErrorKind::Argument,
                fmt::format("no {} rows lie in a row: the buffer wraps at row {} of {}", count, wrapPoint, rows));
  std::mt19937_64 random(seed);
  const std::int64_t drawn = std::uniform_int_distribution<std::int64_t>(0, starts - 1)(random);
  const std::int64_t start = drawn < newerStarts ? drawn : drawn - newerStarts + wrapPoint;
  return Dataset(State::of(indexNode(m_state->stored, {Slice{start, start + count}}), guesses()));
}

Sampler Dataset::sampler(std::int64_t batchSize, const SamplerOptions& options) const {
  const tdscope::Dataset dataset{.root = m_state->stored,
                                 .rows = {.timeAxis = m_state->timeAxis, .oldestRow = m_state->ring.oldestRow}};
  SamplerRequest request{batchSize, options.seed, options.sliceLength};
  for (const std::string& key : options.keys) request.keys.push_back(findTypedKey(dataset.root, key));
  Sampler::State made{{dataset, request}};
  for (const BatchField& field : made.sampler.layout().fields)
    made.fields.push_back(
        {formatKey(field.key), std::string(dtypeName(field.dtype)), asVector(field.shape), field.byteSize()});
  return Sampler(std::make_shared<const Sampler::State>(std::move(made)));
}

}  // namespace tdscope::v1
