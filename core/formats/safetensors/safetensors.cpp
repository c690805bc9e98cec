#include "core/formats/safetensors/safetensors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/dict/key_shapes.h"
#include "core/dict/walk.h"
#include "core/formats/fitting.h"
#include "core/formats/format.h"
#include "core/formats/grouping.h"
#include "core/formats/metadata.h"
#include "core/io/byte_cursor.h"
#include "core/io/file_tree.h"
#include "core/tensor/file_filler.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

constexpr std::int64_t kLengthBytes = 8;
constexpr std::string_view kFreeTextKey = "__metadata__";

using TypeCode = std::pair<std::string_view, DType>;
constexpr std::array<TypeCode, 19> kTypeCodes{{{"BOOL", DType::Bool},
                                               {"U8", DType::UInt8},
                                               {"I8", DType::Int8},
                                               {"U16", DType::UInt16},
                                               {"I16", DType::Int16},
                                               {"U32", DType::UInt32},
                                               {"I32", DType::Int32},
                                               {"U64", DType::UInt64},
                                               {"I64", DType::Int64},
                                               {"F8_E4M3", DType::Float8E4M3Fn},
                                               {"F8_E4M3FNUZ", DType::Float8E4M3Fnuz},
                                               {"F8_E5M2", DType::Float8E5M2},
                                               {"F8_E5M2FNUZ", DType::Float8E5M2Fnuz},
                                               {"F8_E8M0", DType::Float8E8M0Fnu},
                                               {"F16", DType::Float16},
                                               {"BF16", DType::BFloat16},
                                               {"F32", DType::Float32},
                                               {"F64", DType::Float64},
                                               {"C64", DType::Complex64}}};

const TypeCode* codeOf(DType dtype) { return std::ranges::find(kTypeCodes, dtype, &TypeCode::second); }

/// Of the format's types that are packed several to a byte.
std::optional<std::int64_t> subByteBits(std::string_view code) {
  if (code == "F4") return 4;
  return code == "F6_E2M3" || code == "F6_E3M2" ? std::optional<std::int64_t>(6) : std::nullopt;
}

Node readSafetensor(const SourcePtr& data, const Json& entry) {
  const std::string name = entry.get<std::string>("dtype") != nullptr ? *entry.get<std::string>("dtype") : "";
  const TypeCode* code = std::ranges::find(kTypeCodes, name, &TypeCode::first);
  const auto bits = subByteBits(name);
  if (code == kTypeCodes.end() && !bits) throw Error(ErrorKind::Format, "unknown dtype '" + name + "'");
  const auto* offsets = entry.get<Json::Array>("data_offsets");
  const bool sound = offsets != nullptr && offsets->size() == 2 && offsets->front().as<std::int64_t>() != nullptr &&
                     offsets->back().as<std::int64_t>() != nullptr;
  if (!sound) throw Error(ErrorKind::Format, "data_offsets should be two numbers");
  const std::int64_t begin = *offsets->front().as<std::int64_t>();
  const Shape shape = shapeFromJson(entry.find("shape"));
  Tensor tensor = bits ? tensorAt(data, begin, DType::UInt8, {ceilDiv(checkedByteSize(shape, *bits), 8)})
                       : tensorAt(data, begin, code->second, shape);
  if (*offsets->back().as<std::int64_t>() != begin + tensor.byteSize()) {
    throw Error(ErrorKind::Format, fmt::format("data_offsets do not span the {} bytes that its shape needs",
                                               formatCount(tensor.byteSize())));
  }
  if (!bits) return tensor;
  const std::string form = name + " " + formatShape(shape);
  return unreadTensorData(fmt::format("{}: tdscope does not read {}-bit floats", form, *bits), form, tensor.source());
}

Attributes freeTextOf(const Json& header) {
  const auto* fields = header.get<Json::Object>(kFreeTextKey);
  Json::Object shown = fields != nullptr ? *fields : Json::Object();
  // Every file from torch has this one, and so does each that we write.
  std::erase_if(shown,
                [](const Json::Member& field) { return field.first == "format" && field.second.dump() == "\"pt\""; });
  return attributesFrom(std::move(shown));
}

/// The format holds only strings, so any other value becomes its JSON.
Attributes asFreeText(const Attributes& attributes) {
  Json::Object fields = attributes ? *attributes->as<Json::Object>() : Json::Object();
  for (auto& [name, value] : fields) {
    if (value.as<std::string>() == nullptr) value = value.dump();
  }
  return attributesFrom(std::move(fields));
}

/// The tensors must take up the data exactly. Empty if they do. Their offsets are known to be sound.
std::string flawInCoverage(const Json& header, std::int64_t byteSize) {
  std::vector<std::pair<std::int64_t, std::int64_t>> spans;
  for (const auto& [name, entry] : *header.as<Json::Object>()) {
    const auto* offsets = name != kFreeTextKey ? entry.get<Json::Array>("data_offsets") : nullptr;
    if (offsets != nullptr && offsets->size() == 2)
      spans.emplace_back(offsets->front().wholeNumber().value_or(0), offsets->back().wholeNumber().value_or(0));
  }
  std::ranges::sort(spans);
  std::int64_t covered = 0;
  for (const auto& [begin, end] : spans) {
    if (begin < covered) return "two of its tensors overlap";
    if (begin > covered) return "it has " + formatCount(begin - covered, "byte", "bytes") + " that no tensor takes";
    covered = end;
  }
  return covered < byteSize ? "it has " + formatCount(byteSize - covered, "byte", "bytes") + " after its last tensor"
                            : "";
}

bool recognisesSafetensors(const Candidate& candidate) {
  // A length that fits in five bytes, and then a JSON object.
  const std::string_view head = candidate.head;
  return head.size() > kLengthBytes + 1 && head.substr(5, 4) == std::string_view("\0\0\0{", 4);
}

void writeSafetensors(const TensorDict& dict, const std::string& path, const Job& job) {
  // The format allows no gaps, so the widest types go first to keep every tensor aligned.
  const std::vector<Leaf> leaves = leavesOf(dict);
  std::vector<std::int64_t> offsets(leaves.size());
  std::int64_t dataBytes = 0;
  for (const std::int64_t width : {8, 4, 2, 1}) {
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      if (itemBytes(leaves[i].values.dtype()) == width)
        offsets[i] = std::exchange(dataBytes, dataBytes + leaves[i].values.byteSize());
    }
  }
  Json entries = Json::Object{
      {std::string(kFreeTextKey), *joinedAttributes(attributesFrom({{"format", "pt"}}), dict.traits().attributes)}};
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const Tensor& values = leaves[i].values;
    entries.add(leaves[i].key.front(),
                Json::Object{{"dtype", codeOf(values.dtype())->first},
                             {"shape", values.shape()},
                             {"data_offsets", Shape{offsets[i], offsets[i] + values.byteSize()}}});
  }
  std::string text = entries.dump();
  text.resize(static_cast<std::size_t>(ceilDiv(std::ssize(text), kLengthBytes) * kLengthBytes), ' ');
  std::string header;
  appendNumber(header, std::int64_t{std::ssize(text)});
  header += text;

  writeNewFile(path, [&](const File& file) {
    file.writeAt(0, header);
    file.resize(std::ssize(header) + dataBytes);
    std::vector<PlacedTensor> placed;
    for (std::size_t i = 0; i < leaves.size(); ++i)
      placed.push_back({leaves[i].values, std::ssize(header) + offsets[i]});
    fillFile(file, placed, job);
  });
}

void noteStructure(const TensorDict& dict, Losses& losses) {
  const auto note = [&](const Key& key, const char* reason, std::string detail = {}) {
    losses.push_back({key, LossKind::Form, reason, std::move(detail)});
  };
  forEachNode(dict, {}, [&](const Key& key, const Node& node) {
    const auto* inner = node.as<TensorDict>();
    if (!key.empty() && node.attributes()) note(key, "attributes other than the root's");
    if (inner == nullptr) return;
    if (!inner->traits().names.empty()) note(key, "dimension names");
    if (key.size() == 1) note(key, "nesting, since safetensors joins keys by dots");
    if (!key.empty() && inner->entries().empty()) note(key, "empty dicts");
    if (inner->isStack()) note(key, "lazy stacks, whose members go by their numbers");
    if (!inner->batchSize().empty() && (key.empty() || inner->batchSize() != dict.batchSize()))
      note(key, "batch sizes", formatShape(inner->batchSize()));
  });
  if (const Attributes& attributes = dict.traits().attributes) {
    for (const auto& [name, value] : *attributes->as<Json::Object>()) {
      if (value.as<std::string>() == nullptr) note({}, "the types of attributes, which become text", name);
    }
  }
}

Fitted fitSafetensors(const Content& content) {
  Fitted fitted{.dict = TensorDict(DictTraits{.attributes = asFreeText(content.dict.traits().attributes)}),
                .loading = "from safetensors.torch import load_file\ndata = load_file(path)\n"};
  Losses& losses = fitted.caveats.losses;
  noteLabels(content.dict, losses);
  noteTensorclasses(content.dict, losses);
  noteStructure(content.dict, losses);
  const TensorDict flat = withDottedNames(content.dict);
  for (const auto& [name, node] : flat.entries()) {
    const auto* tensor = node.as<Tensor>();
    if (tensor != nullptr && codeOf(tensor->dtype()) != kTypeCodes.end() && name != kFreeTextKey && isUtf8(name)) {
      fitted.dict.adopt(name, *tensor);
    } else {
      losses.push_back(entryLeftOut({name}, node, "safetensors"));
    }
  }
  noteBytesInText(fitted.dict, losses);
  fitted.write = [dict = fitted.dict](const std::string& path, const Job& job) { writeSafetensors(dict, path, job); };
  return fitted;
}

}  // namespace

TensorDict readSafetensors(const SourcePtr& file, const std::string& label, Dataset& dataset) {
  const std::string start = readBytes(file, 0, std::min(file->byteSize(), kKiB));
  rejectLfsPointer(start, label);
  const auto length = ByteCursor(start, "the header").number<std::int64_t>();
  if (length > kMaxMetadataBytes)
    throw Error(ErrorKind::Refused, "the header is past the limit of " + formatBytes(kMaxMetadataBytes));
  const Json header = Json::parse(readBytes(file, kLengthBytes, length));
  if (header.as<Json::Object>() == nullptr) throw Error(ErrorKind::Format, "the header should be a JSON object");
  const SourcePtr data = sliceSource(file, kLengthBytes + length, file->byteSize() - kLengthBytes - length);
  TensorDict dict(DictTraits{.attributes = freeTextOf(header)});
  dict.reserve(header.as<Json::Object>()->size());
  for (const Json::Member& member : *header.as<Json::Object>()) {
    if (member.first != kFreeTextKey)
      dict.adopt(member.first, readOrDamaged(label, [&] { return readSafetensor(data, member.second); }));
  }
  if (std::string flaw = totalsOf(dict).damaged == 0 ? flawInCoverage(header, data->byteSize()) : ""; !flaw.empty()) {
    dataset.verifications.push_back({{},
                                     [label, cause = std::move(flaw)](const std::vector<Leaf>&, const Job&) {
                                       throw Error(ErrorKind::Format, cause + ", so safetensors refuses it", label);
                                     },
                                     false});
  }
  return withNumberedNamesSorted(dict);
}

const Writer kSafetensorsWriter{{"safetensors", {".safetensors"}}, fitSafetensors};

const Format kSafetensorsFormat{
    "safetensors file",
    recognisesSafetensors,
    [](const Candidate& candidate, Dataset& dataset, const Job& /*job*/) {
      dataset.root = readSafetensors(candidate.content, candidate.path, dataset);
    },
};

}  // namespace tdscope
