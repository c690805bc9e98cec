#pragma once
#include <cmath>

#include "core/tensor/copy.h"
#include "core/tensor/create.h"
#include "core/tensor/sources/derived.h"
#include "tests/support/fixtures.h"

namespace tdscope::test {

/// A value for each digit.
inline Tensor digitsOf(std::string_view text, DType dtype = DType::Bool, std::optional<Shape> shape = std::nullopt) {
  std::vector<std::uint8_t> values;
  for (const char digit : text) values.push_back(static_cast<std::uint8_t>(digit - '0'));
  return clone(castLazily(tensorOf(values, DType::UInt8, std::move(shape)), dtype));
}

/// A dict with no batch size, as most files have.
inline TensorDict groupOf(std::initializer_list<Entry> entries) { return {{}, entries}; }

/// Three demonstrations of 3, 4 and 3 steps, in robomimic's layout, with two cameras. Rewards count up through all.
inline TensorDict demonstrations() {
  TensorDict demos;
  const auto add = [&](const char* name, Slice rows, std::string_view dones, const char* task) {
    const Tensor pixels = counting({10, 8, 8, 3}, DType::UInt8)[{rows}];
    demos.set({name}, groupOf({{"actions", counting({10, 2}, DType::Float32)[{rows}]},
                               {"rewards", counting({10}, DType::Float32)[{rows}]},
                               {"dones", digitsOf(dones, DType::Int64)},
                               {"obs", groupOf({{"front", pixels}, {"wrist", pixels}})},
                               {"task", Value(task)}}));
  };
  add("demo_0", {0, 3}, "001", "lift the cup");
  add("demo_10", {7, 10}, "000", "lift the box");
  add("demo_2", {3, 7}, "0011", "push the cup");
  return groupOf({{"data", demos}});
}

/// Writes a ring buffer in its files, as a training run does, with no word to its metadata. The observation counts the
/// steps from 1, and so does the reward.
class RingWriter {
 public:
  /// With no `environments`, there is one batch dimension.
  RingWriter(std::string path, std::int64_t capacity, std::optional<std::int64_t> environments = std::nullopt)
      : m_path(std::move(path)), m_capacity(capacity), m_ids(static_cast<std::size_t>(environments.value_or(1))) {
    const Shape batchSize = environments ? Shape{capacity, *environments} : Shape{capacity};
    TensorDict dict(DictTraits{batchSize});
    dict.set({"observation"}, fullTensor(DType::Float32, batchSize, 0));
    dict.set({"next", "reward"}, fullTensor(DType::Float32, batchSize, 0));
    dict.set({"next", "done"}, fullTensor(DType::Bool, batchSize, 0));
    dict.set({"collector", "traj_ids"}, fullTensor(DType::Int64, batchSize, 0));
    m_stored = save(dict, m_path, {.filledRows = 0});
    for (std::int64_t& id : m_ids) id = m_nextId++;
  }

  /// A letter for each step, in C order: '.' goes on, 'd' is done, 'c' is cut off with no flag, and 'n' observes NaN.
  void write(std::string_view steps) {
    for (const char step : steps) {
      const std::int64_t position = m_steps % (m_capacity * std::ssize(m_ids));
      std::int64_t& id = m_ids[static_cast<std::size_t>(m_steps++) % m_ids.size()];
      const auto store = [&](const std::string& key, auto value) {
        patchFile(m_path + "/" + key + ".memmap", position * std::int64_t{sizeof value}, bytesOf(std::vector{value}));
      };
      store("observation", step == 'n' ? std::nanf("") : static_cast<float>(m_steps));
      store("next/reward", static_cast<float>(m_steps));
      store("next/done", static_cast<std::uint8_t>(step == 'd'));
      store("collector/traj_ids", id);
      if (step == 'd' || step == 'c') id = m_nextId++;
    }
  }

  /// As a checkpoint would record it now.
  [[nodiscard]] Dataset snapshot() const {
    const std::int64_t rows = m_steps / std::ssize(m_ids);
    Dataset now = *m_stored;
    now.rows = {.filledRows = std::min(rows, m_capacity), .oldestRow = rows < m_capacity ? 0 : rows % m_capacity};
    now.options.timeAxis = 0;
    return now;
  }

 private:
  std::string m_path;
  std::int64_t m_capacity;
  std::vector<std::int64_t> m_ids;  // of each environment's episode
  std::int64_t m_nextId = 1;
  std::int64_t m_steps = 0;
  DatasetPtr m_stored;
};

}  // namespace tdscope::test
