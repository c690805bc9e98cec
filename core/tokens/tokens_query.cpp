#include "core/tokens/tokens_query.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/dict/typed_key.h"
#include "core/episodes/layouts/steps.h"
#include "core/expression/computed.h"
#include "core/expression/operands.h"
#include "core/expression/rearranged.h"
#include "core/scan/result_cache.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/derived.h"
#include "core/tokens/tokenizer.h"
#include "core/vocabulary/requests/find.h"

namespace tdscope {
namespace {

std::vector<std::int64_t> readIntegers(const Tensor& values) {
  std::vector<std::int64_t> integers(static_cast<std::size_t>(values.elementCount()));
  std::ranges::copy(readAll(castLazily(values, DType::Int64)), reinterpret_cast<std::byte*>(integers.data()));
  return integers;
}

/// The dimensions before the one that runs along the tokens.
Shape sequencesOf(const Evaluated& ids) {
  return ids.ragged ? ids.ragged->batchSize : leadingSizes(ids.values.shape(), ids.values.rank() - 1);
}

/// What `values` has for the sequence that is stored at `row`: a vector, or one value for all its tokens.
Tensor valuesOfSequence(const Evaluated& values, const Shape& sequences, const Shape& row) {
  const Shape own = values.ragged ? values.ragged->batchSize : values.values.shape();
  const std::size_t shared = commonPrefix(own, sequences).size();
  const Index index(row.begin(), row.begin() + static_cast<std::ptrdiff_t>(shared));
  const auto misfit = [&] {
    return Error(ErrorKind::Argument,
                 "the shape " + formatShape(own, values.ragged ? 1 : 0) + " has no value for each token");
  };
  if (values.ragged && shared != own.size()) throw misfit();
  Tensor picked = values.ragged
                      ? values.ragged->rows.withValues(values.values).component(*ravel(leadingSizes(row, shared), own))
                      : values.values[index];
  while (picked.rank() > 1 && picked.size(picked.rank() - 1) == 1) picked = picked[{Ellipsis{}, 0}];
  if (picked.rank() > 1 || (shared < sequences.size() && picked.elementCount() != 1)) throw misfit();
  return picked.elementCount() == 1 && !values.ragged ? reshaped(picked, {}) : picked;
}

/// For the tokens at `shown` of a sequence of `length`.
TokenValues alignedToEnd(const Tensor& values, std::int64_t length, Range shown) {
  if (values.rank() == 0) return {0, std::vector(static_cast<std::size_t>(shown.size()), readReals(values).front())};
  const std::int64_t start = length - values.size(0);
  const Range covered = shown.clippedTo({start, length});
  if (covered.empty()) return {};
  return {covered.begin - shown.begin, readReals(values[{Slice{covered.begin - start, covered.end - start}}]),
          covered.begin - start};
}

/// The tokens that the last item of an index picks.
Range tokensPicked(const IndexItem& item, std::int64_t length) {
  const auto* slice = std::get_if<Slice>(&item);
  if (slice == nullptr ? !std::holds_alternative<std::int64_t>(item) : slice->step != 1)
    throw Error(ErrorKind::Argument, "along the tokens, an index takes only a run of them, such as 10:50");
  const Layout picked = pickedPositions(item, length);
  return picked.elementCount() == 0 ? Range() : Range{picked.byteOffset, picked.byteOffset + picked.elementCount()};
}

}  // namespace

TokenRow queryTokens(const Dataset& dataset, const TokensRequest& request) {
  if (request.shown.size() > kMostShownColumns)
    throw Error(ErrorKind::Refused, fmt::format("at most {} columns can be shown", kMostShownColumns));
  Selection rows = request.selection;
  const Key key = request.typedKey.empty() ? rows.key : findTypedKey(dataset.root, request.typedKey);
  Shape batchSize = dataset.dict().batchSize();
  const Evaluated ids = evaluatedAt(dataset.root, key, batchSize);
  if (ids.text || !isIntegral(ids.values.dtype()) || ids.values.rank() == 0)
    throw Error(ErrorKind::Argument, "token ids are a sequence of integers, and this is not", {}, formatKey(key));
  const Shape sequences = sequencesOf(ids);
  Index index = completeIndex(parseIndex(rows.index), sequences.size() + 1);
  const IndexItem alongTokens = index.back();
  index.pop_back();

  // The selection is applied to the sequences' positions, since it may count rows by age.
  rows.key = dataset.root.find(key) != nullptr ? key : Key();
  rows.index = formatIndex(index);
  const Tensor picked =
      sequences.empty() ? positionsIn({}) : *applySelection(dataset, rows, positionsIn(sequences)).values();
  TokenRow found{.sequenceCount = picked.elementCount(), .key = key};
  if (!request.sequence && found.sequenceCount != 1)
    throw Error(ErrorKind::Argument, "has " + formatCount(found.sequenceCount) + " sequences; pick one with an index",
                {}, formatKey(key));
  if (found.sequenceCount == 0) return found;
  const std::int64_t sequence = std::clamp<std::int64_t>(request.sequence.value_or(0), 0, found.sequenceCount - 1);
  found.row = unravel(readIntegers(reshaped(picked, {found.sequenceCount})[{sequence}]).front(), sequences);

  const Tensor own = valuesOfSequence(ids, sequences, found.row);
  const std::int64_t length = own.elementCount();
  Range shown = tokensPicked(alongTokens, length);
  found.firstPosition = shown.begin;
  found.length = shown.size();
  shown.end = std::min(shown.end, shown.begin + kMostTokens);
  found.ids = readIntegers(reshaped(own, {length})[{Slice{shown.begin, shown.end}}]);
  for (const std::string& expression : request.shown) {
    try {
      const Evaluated values = evaluateOverRows(expression, dataset, kWholeCapacity);
      found.shown.push_back(alignedToEnd(valuesOfSequence(values, sequences, found.row), length, shown));
    } catch (const Error& error) {
      found.shown.push_back({.problem = error.what()});
    }
  }
  if (!found.row.empty()) found.row[0] = ringOf(dataset, rows).ageOf(found.row[0]);
  return found;
}

DecodedTokens decodeTokens(const DecodeRequest& request, const Job& job) {
  constexpr std::int64_t kLargestFile = 512 * kMiB;
  constexpr std::size_t kBytesOfToken = 96;
  const auto given = fileStatus(request.tokenizer);
  if (!given) throw Error(ErrorKind::NoSuchFile, "no such file or folder", request.tokenizer);
  const File file = File::openToRead(request.tokenizer + (given->type == FileType::Folder ? "/tokenizer.json" : ""));
  const FileStatus status = file.status();
  if (status.byteSize > kLargestFile)
    throw Error(ErrorKind::Refused, "is past the limit of " + formatBytes(kLargestFile) + " for a tokenizer",
                file.path());
  const CacheKey<Tokenizer> key(fmt::format("{} {} {} {}", status.identity.device, status.identity.inode,
                                            status.byteSize, status.modifiedNanoseconds));
  try {
    return cachedResult(
               key, job, [&] { return Tokenizer(file.readAll()); },
               [](const Tokenizer& made) { return made.size() * kBytesOfToken; })
        ->decode(request.ids);
  } catch (const Error& error) {
    throw error.inFile(file.path());
  }
}

}  // namespace tdscope
