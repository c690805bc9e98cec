#pragma once
#include "core/formats/writer.h"

namespace tdscope {

// What the writers share. Each of these adds to `losses` what it changes or leaves out.

/// Of an entry that `format` has no place for, or that could not be read.
[[nodiscard]] Loss entryLeftOut(const Key& key, const Node& node, std::string_view format);

/// Device labels and the classes of pickled objects, which no format holds.
void noteLabels(const TensorDict& dict, Losses& losses);
/// For a format that holds no tensorclasses.
void noteTensorclasses(const TensorDict& dict, Losses& losses);
/// For a format whose reader takes the leading sizes that all leaves share, and which has no dimension names.
void noteBatchSize(const TensorDict& dict, Losses& losses);
/// For a format that holds plain data as JSON.
void noteBytesInText(const TensorDict& dict, Losses& losses);

/// Widened, exactly, if NumPy lacks its dtype.
[[nodiscard]] Tensor inNumpyType(const Tensor& values, const Key& key, Losses& losses);
/// A tensor that NumPy has, or a value that is a PlainArray of strings. Empty if the entry can be neither.
[[nodiscard]] std::optional<Node> asPlainArray(const Node& node, const Key& key, Losses& losses);

/// What a format of groups and arrays holds.
struct GroupRules {
  std::string_view format;
  bool (*holdsName)(const std::string& name);
  /// For anything but a dict. Empty if the format cannot hold it.
  std::optional<Node> (*fitEntry)(const Node& node, const Key& key, Losses& losses);
};

/// With no lazy stack and no tensorclass, and with batch sizes that every entry fits.
[[nodiscard]] TensorDict asPlainGroups(const TensorDict& dict, const GroupRules& rules, Losses& losses);

[[nodiscard]] Tensor tensorOfText(std::string_view text);
/// As Python's json module reads it.
[[nodiscard]] Tensor tensorOfJson(const Json& json);
[[nodiscard]] inline Tensor wholeFile(const SourcePtr& file) { return {file, DType::UInt8, Shape{file->byteSize()}}; }

/// Into the folder at `path`, which exists. Blocks, and throws Error and Cancelled.
void writeCompanions(const std::vector<Companion>& companions, const std::string& path, const Job& job);

}  // namespace tdscope
