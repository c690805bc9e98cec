#include "core/tensor/sources/derived.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "core/base/error.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/reading/storage_order.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

/// Parts laid end to end and cast to one dtype.
struct Recipe {
  std::vector<Tensor> parts;
  std::vector<std::int64_t> starts;  // each part's first position, then the total
  DType dtype;
  Conversion conversion;
};

class DerivedLease final : public Lease {
 public:
  explicit DerivedLease(const Recipe& recipe) : m_recipe(recipe), m_itemSize(itemBytes(recipe.dtype)) {}

  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    const Range positions = covering({byteOffset, byteOffset + std::ssize(out)});
    const bool whole = positions.size() * m_itemSize == std::ssize(out) &&
                       reinterpret_cast<std::uintptr_t>(out.data()) % alignof(double) == 0;
    if (whole) return readElements(positions, out.data());
    m_buffer.resize(static_cast<std::size_t>(positions.size() * m_itemSize));
    readElements(positions, m_buffer.data());
    std::memcpy(out.data(), m_buffer.data() + byteOffset % m_itemSize, out.size());
  }

  Ranges dataRanges(Range bytes) override {
    Ranges ranges;
    forEachPart(covering(bytes), [&](std::size_t part, Range local) {
      const bool keepsHoles = holeValue(m_recipe.parts[part].dtype()) == holeValue(m_recipe.dtype);
      for (const Range& stored : keepsHoles ? readerOf(part).storedPositions() : Ranges{local}) {
        const Range positions = stored.shifted(m_recipe.starts[part]);
        appendRange(ranges, Range{positions.begin * m_itemSize, positions.end * m_itemSize}.clippedTo(bytes));
      }
    });
    verify();
    return ranges;
  }

  void verify() override {
    if (m_reader) m_reader->verify();
  }

  void doneWith(Range bytes) override {
    forEachPart(covering(bytes), [&](std::size_t part, Range local) {
      if (!m_reader || part != m_part) return;
      m_reader->doneWith(local);
      m_unfinished = {};
    });
  }

 private:
  [[nodiscard]] Range covering(Range bytes) const { return {bytes.begin / m_itemSize, ceilDiv(bytes.end, m_itemSize)}; }

  template <typename Visit>
  void forEachPart(Range positions, const Visit& visit) const {
    const std::vector<std::int64_t>& starts = m_recipe.starts;
    auto part =
        static_cast<std::size_t>(std::upper_bound(starts.begin(), starts.end(), positions.begin) - starts.begin() - 1);
    for (; part < m_recipe.parts.size() && starts[part] < positions.end; ++part) {
      const Range local = positions.clippedTo({starts[part], starts[part + 1]}).shifted(-starts[part]);
      if (!local.empty()) visit(part, local);
    }
  }

  /// One part is open at a time, so that thousands of them fit the mapping pool.
  RegionReader& readerOf(std::size_t part) {
    if (!m_reader || m_part != part) {
      verify();
      if (m_reader) m_reader->doneWith(std::exchange(m_unfinished, {}));
      m_reader.emplace(m_recipe.parts[part]);
      m_part = part;
    }
    return *m_reader;
  }

  void readElements(Range positions, std::byte* out) {
    forEachPart(positions, [&](std::size_t part, Range local) {
      const DType from = m_recipe.parts[part].dtype();
      if (from == m_recipe.dtype) {
        readerOf(part).copy(local, out);
      } else {
        m_recipe.conversion(from, readerOf(part).view(local), m_recipe.dtype, out, local.size());
      }
      out += local.size() * m_itemSize;
      m_unfinished = {m_unfinished.end == local.begin ? m_unfinished.begin : local.begin, local.end};
    });
  }

  const Recipe& m_recipe;
  std::int64_t m_itemSize;
  std::optional<RegionReader> m_reader;
  std::size_t m_part = 0;
  Range m_unfinished;  // the last run read of that part, until doneWith() hears of it
  std::vector<std::byte> m_buffer;
};

class DerivedSource final : public Source {
 public:
  DerivedSource(Recipe recipe, std::string note)
      : Source(checkedByteSize({recipe.starts.back()}, itemBytes(recipe.dtype))),
        m_recipe(std::move(recipe)),
        m_note(std::move(note)) {}

  [[nodiscard]] Storage storage() const override {
    Storage input = m_recipe.parts.empty() ? Storage{StorageKind::Streamed} : m_recipe.parts.front().storage();
    if (input.kind == StorageKind::None) return input;
    return {.kind = StorageKind::Streamed, .note = m_note};
  }
  [[nodiscard]] bool prefersOrder() const override {
    return !m_recipe.parts.empty() && m_recipe.parts.front().source()->prefersOrder();
  }
  [[nodiscard]] std::int64_t nextChunkBoundary(std::int64_t byteOffset) const override {
    if (byteOffset >= byteSize()) return byteOffset;
    const std::int64_t itemSize = itemBytes(m_recipe.dtype);
    const std::int64_t position = byteOffset / itemSize;
    const auto start = std::ranges::upper_bound(m_recipe.starts, position) - 1;
    const Tensor& part = m_recipe.parts[static_cast<std::size_t>(start - m_recipe.starts.begin())];
    return std::max(byteOffset, (*start + tdscope::nextChunkBoundary(part, position - *start)) * itemSize);
  }
  [[nodiscard]] const std::vector<Tensor>* parts() const override {
    const bool casts =
        std::ranges::any_of(m_recipe.parts, [&](const Tensor& part) { return part.dtype() != m_recipe.dtype; });
    return casts ? nullptr : &m_recipe.parts;
  }
  [[nodiscard]] std::int64_t bytesReadEach() const override {
    return m_recipe.parts.empty() ? 1 : m_recipe.parts.front().source()->bytesReadEach();
  }

  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<DerivedLease>(m_recipe); }

 private:
  Recipe m_recipe;
  std::string m_note;
};

class HoleSource final : public Source {
 public:
  using Source::Source;
  [[nodiscard]] Storage storage() const override {
    return {.kind = StorageKind::Streamed, .note = "zeros that are stored nowhere"};
  }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<HoleLease>(); }

 private:
  struct HoleLease final : Lease {
    void read(std::int64_t /*byteOffset*/, std::span<std::byte> out) override { std::ranges::fill(out, std::byte{0}); }
    Ranges dataRanges(Range /*bytes*/) override { return {}; }
  };
};

SourcePtr derivedSource(std::vector<Tensor> parts, DType dtype, std::string note,
                        Conversion conversion = convertValues) {
  std::vector<std::int64_t> starts{0};
  for (const Tensor& part : parts) starts.push_back(saturatingAdd(starts.back(), part.elementCount()));
  return std::make_shared<DerivedSource>(Recipe{std::move(parts), std::move(starts), dtype, std::move(conversion)},
                                         std::move(note));
}

}  // namespace

Tensor castLazily(const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  return convertLazily(tensor, dtype, convertValues, fmt::format("cast from {} when read", dtypeName(tensor.dtype())));
}

Tensor convertLazily(const Tensor& tensor, DType dtype, Conversion conversion, std::string note) {
  return {derivedSource({tensor}, dtype, std::move(note), std::move(conversion)), dtype, tensor.shape()};
}

Tensor reshaped(const Tensor& tensor, const Shape& shape) {
  if (auto viewed = tryView(tensor, shape)) return std::move(*viewed);
  return {derivedSource({tensor}, tensor.dtype(), "gathered when read"), tensor.dtype(), shape};
}

Tensor concatenated(std::vector<Tensor> parts, DType dtype, std::string note) {
  SourcePtr source = derivedSource(std::move(parts), dtype, std::move(note));
  const Shape shape{source->byteSize() / itemBytes(dtype)};
  return {std::move(source), dtype, shape};
}

Tensor zeroBytesTensor(DType dtype, const Shape& shape) {
  return {std::make_shared<HoleSource>(checkedByteSize(shape, itemBytes(dtype))), dtype, shape};
}

}  // namespace tdscope
