#include "core/expression/rearranged.h"

#include <cstring>
#include <numeric>

#include "core/expression/computed_source.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

template <std::size_t Size>
void chooseItems(const std::byte* condition, const std::byte* a, const std::byte* b, std::byte* out,
                 std::int64_t count) {
  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i)
    std::memcpy(out + i * Size, (condition[i] != std::byte{0} ? a : b) + i * Size, Size);
}

auto chooserOf(std::int64_t itemSize) {
  switch (itemSize) {
    case 1: return chooseItems<1>;
    case 2: return chooseItems<2>;
    case 4: return chooseItems<4>;
    case 8: return chooseItems<8>;
    default: return chooseItems<16>;
  }
}

}  // namespace

Tensor repeatedInRows(const Tensor& a, const RowGroups& rows) {
  const std::int64_t rowCount = elementCount(rows.batchSize);
  const std::int64_t period = a.elementCount() / std::max<std::int64_t>(rowCount, 1);
  const auto reach = [=](std::size_t, Range positions) {
    return Range{rows.rowAt(positions.begin) * period, (rows.rowAt(positions.end - 1) + 1) * period};
  };
  const auto compute = [=, itemSize = itemBytes(a.dtype())](std::span<RegionReader> readers, Range positions,
                                                            std::vector<double>&, std::byte* out) {
    for (std::int64_t at = positions.begin; at < positions.end;) {
      const std::int64_t row = rows.rowAt(at);
      const std::byte* items = readers[0].view({row * period, (row + 1) * period});
      std::int64_t item = (at - rows.startOf(row)) % period;
      for (const std::int64_t end = std::min(rows.startOf(row + 1), positions.end); at < end; ++at, out += itemSize) {
        std::memcpy(out, items + item * itemSize, static_cast<std::size_t>(itemSize));
        if (++item == period) item = 0;
      }
    }
  };
  return computedTensor({.operands = {a}, .compute = compute, .reach = reach}, a.dtype(), {rows.startOf(rowCount)});
}

Tensor joinedInRows(std::vector<Tensor> parts, std::int64_t rowCount) {
  const DType dtype = parts.front().dtype();
  if (rowCount <= 1) return concatenated(std::move(parts), dtype);
  std::vector<std::int64_t> widths;
  for (const Tensor& part : parts) widths.push_back(part.elementCount() / rowCount);
  const std::int64_t width = std::reduce(widths.begin(), widths.end());
  const auto reach = [widths](std::size_t part, Range rows) {
    return Range{rows.begin * widths[part], rows.end * widths[part]};
  };
  const auto compute = [=, itemSize = itemBytes(dtype)](std::span<RegionReader> readers, Range rows,
                                                        std::vector<double>&, std::byte* out) {
    for (std::size_t part = 0; part < widths.size(); out += widths[part++] * itemSize) {
      const std::int64_t bytes = widths[part] * itemSize;
      const std::byte* items = bytes > 0 ? readers[part].view(reach(part, rows)) : nullptr;
      for (std::int64_t row = 0; bytes > 0 && row < rows.size(); ++row)
        std::memcpy(out + row * width * itemSize, items + row * bytes, static_cast<std::size_t>(bytes));
    }
  };
  return computedTensor({std::move(parts), width, width, false, compute, reach}, dtype, {rowCount * width});
}

Tensor rotated(const Tensor& a, std::int64_t count) {
  if (a.elementCount() == 0 || count % a.elementCount() == 0) return a;
  const Tensor flat = reshaped(a, {a.elementCount()});
  return reshaped(concatenated({flat[{Slice{-count}}], flat[{Slice{0, -count}}]}, a.dtype()), a.shape());
}

Tensor withJumps(const Tensor& usual, const Tensor& a, std::int64_t width, StepJumps jumps) {
  if (width == 0) return usual;
  const auto compute = [width, all = std::move(jumps),
                        rowBytes = static_cast<std::size_t>(width * itemBytes(a.dtype()))](
                           std::span<RegionReader> readers, Range rows, std::vector<double>&, std::byte* out) {
    std::memcpy(out, readers[0].view({rows.begin * width, rows.end * width}),
                static_cast<std::size_t>(rows.size()) * rowBytes);
    const std::vector<StepJump>& listed = all();
    for (auto jump = std::ranges::lower_bound(listed, rows.begin, {}, &StepJump::step);
         jump != listed.end() && jump->step < rows.end; ++jump) {
      std::memcpy(out + static_cast<std::size_t>(jump->step - rows.begin) * rowBytes,
                  readers[1].view({jump->previous * width, (jump->previous + 1) * width}), rowBytes);
    }
  };
  return computedTensor({{usual, a}, width, width, false, compute}, a.dtype(), a.shape());
}

Tensor chosenWhere(const Tensor& condition, const Tensor& a, const Tensor& b) {
  const auto compute = [choose = chooserOf(itemBytes(a.dtype()))](std::span<RegionReader> readers, Range positions,
                                                                  std::vector<double>&, std::byte* out) {
    choose(readers[0].view(positions), readers[1].view(positions), readers[2].view(positions), out, positions.size());
  };
  return computedTensor({.operands = {condition, a, b}, .keepsZero = true, .compute = compute}, a.dtype(), a.shape());
}

Tensor positionsIn(const Shape& shape) {
  const auto compute = [](std::span<RegionReader>, Range positions, std::vector<double>&, std::byte* out) {
    auto* numbers = reinterpret_cast<std::int64_t*>(out);
    std::iota(numbers, numbers + positions.size(), positions.begin);
  };
  return computedTensor({.compute = compute}, DType::Int64, shape);
}

}  // namespace tdscope
