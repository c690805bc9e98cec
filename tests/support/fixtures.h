#pragma once
#include <sys/resource.h>

#include <QTemporaryDir>
#include <QTest>

#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/dict/dataset.h"
#include "core/tensor/reading/region_reader.h"
#include "core/vocabulary/catalog.h"

namespace tdscope::test {

/// A folder that goes with its test.
class Sandbox {
 public:
  Sandbox() = default;
  explicit Sandbox(const QString& parent) : m_folder(parent + "/tdscope-test-XXXXXX") {}
  [[nodiscard]] std::string path() const;
  [[nodiscard]] std::string operator/(const std::string& name) const { return path() + "/" + name; }

 private:
  QTemporaryDir m_folder;
};

/// Makes the folders on the way.
void writeFile(const std::string& path, std::string_view content);
/// Changes part of a file in place.
void patchFile(const std::string& path, std::int64_t byteOffset, std::string_view content);
[[nodiscard]] std::string readFile(const std::string& path);

template <typename T>
[[nodiscard]] std::string_view bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <typename T>
[[nodiscard]] Tensor tensorOf(const std::vector<T>& values, DType dtype, std::optional<Shape> shape = std::nullopt) {
  const auto bytes = std::as_bytes(std::span(values));
  return Tensor::copyOf(bytes, dtype, shape.value_or(Shape{std::ssize(bytes) / itemBytes(dtype)}));
}

template <typename T>
[[nodiscard]] std::vector<T> valuesOf(const Tensor& tensor) {
  const std::vector<std::byte> bytes = readAll(tensor);
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

/// Any dtype, as the analyses see it.
[[nodiscard]] std::vector<double> realsOf(const Tensor& tensor);
/// 0, 1, 2, ... in the given dtype.
[[nodiscard]] Tensor counting(const Shape& shape, DType dtype = DType::Int64);
/// The file at `path`, mapped.
[[nodiscard]] Tensor mapFile(const std::string& path, DType dtype, const Shape& shape);
/// A new file that is one hole.
void writeSparseFile(const std::string& path, std::int64_t byteSize);

/// Ten rows: observation float32 [10, 3], action int64 [10], pixels uint8 [10, 4, 6, 3], next/reward float32 [10, 1]
/// and next/done bool [10, 1]. Each counts up from 0.
[[nodiscard]] TensorDict steps();
/// Three rows, with a lazy stack, a jagged leaf, a tensorclass, values, a pickle, and an empty dict and leaf.
[[nodiscard]] TensorDict everyKind();
/// Writes a memmap folder and opens it.
DatasetPtr save(const TensorDict& dict, const std::string& path, const RowModel& rows = {});
[[nodiscard]] DatasetPtr inMemory(const TensorDict& dict);
/// One line for each node: its key, kind, shape and dtype, or its value.
[[nodiscard]] std::string structureOf(const Node& node);
[[nodiscard]] std::string structureOf(const Catalog& catalog);

/// The message of the Error that `action` throws; empty if it throws none.
template <typename Action>
[[nodiscard]] std::string errorOf(const Action& action) {
  try {
    (void)action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

/// Lowers a soft limit of this process for one scope.
class ScopedLimit {
 public:
  ScopedLimit(int resource, rlim_t limit);
  ScopedLimit(const ScopedLimit&) = delete;
  ScopedLimit& operator=(const ScopedLimit&) = delete;
  ~ScopedLimit();

 private:
  int m_resource;
  rlimit m_before{};
};

/// Random numbers that are the same on every run.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : m_engine(seed) {}
  /// Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution(low, high)(m_engine);
  }
  double normal() { return std::normal_distribution()(m_engine); }
  std::vector<std::uint8_t> bytes(std::int64_t count);

 private:
  std::mt19937_64 m_engine;
};

/// Runs `check` once for each instruction set that both the kernels and this processor have.
void forEachInstructionSet(const std::function<void()>& check);

inline QString asText(const QString& text) { return text; }
inline QString asText(const std::string& text) { return QString::fromStdString(text); }
inline QString asText(const char* text) { return text; }

}  // namespace tdscope::test

#define VERIFY_CONTAINS(text, part)                                                 \
  do {                                                                              \
    const QString seenText = tdscope::test::asText(text);                           \
    QVERIFY2(seenText.contains(tdscope::test::asText(part)), qPrintable(seenText)); \
  } while (false)
#define VERIFY_ERROR(expression, part) VERIFY_CONTAINS(tdscope::test::errorOf([&] { return expression; }), part)
#define COMPARE_TEXT(text, wanted) QCOMPARE(tdscope::test::asText(text), tdscope::test::asText(wanted))

/// For a test that needs something of the machine. CI's machine has it all, so there a lack is a failure.
#define SKIP_OUTSIDE_CI(reason)                              \
  do {                                                       \
    if (qEnvironmentVariable("CI") == "true") QFAIL(reason); \
    QSKIP(reason);                                           \
  } while (false)

#ifdef __SANITIZE_THREAD__
#define NEEDS_TERABYTE_MAPPING() QSKIP("ThreadSanitizer leaves too little address space to map a terabyte")
#else
#define NEEDS_TERABYTE_MAPPING() static_cast<void>(0)
#endif

#define NEEDS_BENCHMARK_PROGRAM() \
  if (!fileStatus(benchmarkProgram())) QSKIP("this preset builds no tdscope-bench")
