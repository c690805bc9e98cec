#include "tests/fuzz/parsers.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/key_shapes.h"
#include "core/dict/node_index.h"
#include "core/dict/walk.h"
#include "core/expression/expression.h"
#include "core/formats/format.h"
#include "core/formats/pickle/pickle_summary.h"
#include "core/io/codecs/chunk_codecs.h"
#include "core/tensor/create.h"
#include "core/tensor/reading/checksum.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/source_views.h"
#include "core/tokens/tokenizer.h"
#include "core/views/pictures/encoded_pictures.h"
#include "tests/fuzz/sample_stores.h"
#include "tests/fuzz/store_seeds.h"
#include "tests/fuzz/wire_parsers.h"

namespace tdscope::test {
namespace {

int readSomeOfEachLeaf(const Node& root) {
  constexpr int kMostLeaves = 50;
  int tried = 0;
  int readable = 0;
  forEachListedNode(root, {}, [&](const Key&, const Node& node) {
    const Tensor* values = node.values();
    if (values == nullptr || ++tried > kMostLeaves) return;
    try {
      const std::int64_t count = values->elementCount();
      (void)readRegion(*values, {0, std::min<std::int64_t>(count, 64)});
      if (count > 0 && values->source()->byteSize() < kMiB) (void)readRegion(*values, {count - 1, count});
      if (values->byteSize() < 64 * kKiB) (void)checksumOfWritten(*values, {});  // a scan, which looks for holes
      ++readable;
    } catch (const Error&) {
      return;
    }
  });
  return readable;
}

template <const Format& Kind>
int parseFile(std::string_view bytes) {
  const Candidate candidate{"/input", {FileType::Regular}, sourceOf(bytes), std::string(bytes.substr(0, 4 * kKiB))};
  if (!Kind.recognises(candidate)) return 0;
  Dataset dataset;
  Kind.read(candidate, dataset, {});
  return readSomeOfEachLeaf(groupDottedNames(dataset.dict()));
}

int parsePickle(std::string_view bytes) {
  (void)opaquePickle(sourceOf(bytes), DataRole::Shared);
  return parseFile<kZipFormat>(zipOf({{"a/data.pkl", std::string(bytes)}, {"a/data/0", countingInts(24)}}));
}

/// The input is names and contents, parted by '|'.
int parseFolder(std::string_view bytes) {
  const std::vector<std::string_view> parts = split(bytes, '|');
  NamedFiles files;
  for (std::size_t i = 0; i + 1 < parts.size(); i += 2) files.emplace_back(parts[i], parts[i + 1]);
  return parseFile<kZipFormat>(zipOf(files));
}

int parseStore(std::string_view bytes) {
  std::vector<std::string> parts;
  for (std::size_t end = 0; (end = bytes.find(kBetweenFiles)) != std::string_view::npos;
       bytes.remove_prefix(end + kBetweenFiles.size()))
    parts.emplace_back(bytes.substr(0, end));
  NamedFiles files;
  for (std::size_t i = 0; i + 1 < parts.size(); i += 2) files.emplace_back(parts[i], parts[i + 1]);
  return parseFile<kZipFormat>(zipOf(files));
}

int parseAnyFile(std::string_view bytes) {
  const Candidate file = Candidate{"/input", {FileType::Regular}}.withContent(sourceOf(bytes));
  const Format* format = formatOf(file);
  if (format == nullptr || format == &kHdf5Format) return 0;  // which its own library parses
  Dataset dataset;
  format->read(file, dataset, {});
  return readSomeOfEachLeaf(dataset.root);
}

int parseChunk(std::string_view bytes) {
  const std::array<ChunkCodec, 10> all{
      Compression::Zstd,     Compression::Gzip, Compression::Zlib,         Blosc(),         Lzf(),
      ChunkChecksum::Crc32c, Shuffle{4},        ChunkChecksum::Fletcher32, Compression::Xz, Shuffle{3}};
  std::vector<ChunkCodec> codecs;
  for (const char digit : bytes.substr(0, 2)) {
    if (digit >= '0' && digit <= '9') codecs.push_back(all[static_cast<std::size_t>(digit - '0')]);
  }
  const SourcePtr stored = sourceOf(bytes.substr(std::min<std::size_t>(bytes.size(), 2)));
  const std::int64_t byteSize = decodeUpTo(stored, codecs, kMiB, "")->byteSize();
  const std::string decoded = readBytes(decodeChunk(stored, codecs, byteSize, ""), 0, byteSize);
  return static_cast<int>(std::ranges::count(decoded, '\0'));
}

int parsePicture(std::string_view bytes) {
  const Tensor file(sourceOf(bytes), DType::UInt8, Shape{std::ssize(bytes)});
  return holdsEncodedPictures(file) ? readSomeOfEachLeaf(decodePictures(file, {}, 64, {})) : 0;
}

int parseAndApplyIndex(std::string_view text) {
  const Tensor values(sourceOf(countingInts(24)), DType::Int32, Shape{3, 2, 4});
  TensorDict member(DictTraits{{3}});
  member.set({"x"}, values);
  TensorDict dict(DictTraits{{3, 2}});
  dict.set({"x"}, values);
  dict.set({"stack"}, TensorDict::lazyStack({member, member}, 1));
  dict.set({"jagged"}, Jagged(Tensor(values.source(), DType::Int32, Shape{24}), 2, {2, 1, 2, 5, 2, 3}));
  dict.set({"rows"}, Value(Json::parse("[[1,2],[3,4],[5,6]]"), DataRole::PerRow));
  const Index index = parseIndex(text);
  return readSomeOfEachLeaf(values[index]) + readSomeOfEachLeaf(indexNode(dict, index));
}

const std::string& npySeed() {
  static const std::string seed =
      npyOf("{'descr': '>i4', 'fortran_order': True, 'shape': (2, 3), }\n", countingInts(6));
  return seed;
}

std::string checkpointSeed() {
  using namespace pickled;
  const std::string member = tensorDict({{"x", tensor(1, {2, 3}, {1, 2})}}, {2});
  const std::string stack = name("tensordict._lazy", "LazyStackedTensorDict") + ")\x81" +
                            dict({{"tensordicts", list({member + "q\x01", "h\x01"})}, {"stack_dim", "K\x01"}}) + "b";
  const std::string sample =
      name("lab", "Sample") + ")\x81" + dict({{"tensordict", member}, {"non_tensordict", dict({{"mask", "N"}})}}) + "b";
  return dict({{"a.b", call(name("torch._utils", "_rebuild_parameter"), {tensor(0, {24}, {1})})},
               {"stack", stack},
               {"sample", sample},
               {"device", call(name("torch", "device"), {text("cuda"), "I0\n"})},
               {"lr", "F0.5\n"}});
}

std::vector<std::string> zipSeeds() {
  std::vector<std::string> seeds{torchFileOf(checkpointSeed())};
  for (const Packing packing : {Packing::Stored, Packing::Deflate, Packing::Bzip2, Packing::Lzma})
    seeds.push_back(zipOf({{"a.npy", npySeed()}, {"b/c.npy", npySeed()}}, packing));
  using namespace pickled;
  seeds.push_back(zipOf({{"meta.pt", torchFileOf(dict({{"batch_size", size({2})}}))},
                         {"x.memmap", countingInts(2)},
                         {"x.meta.pt", torchFileOf(dict({{"shape", size({2})}, {"dtype", name("torch", "int32")}}))}}));
  return seeds;
}

std::vector<std::string> folderSeeds() {
  const auto leaf = [](const std::string& key, const std::string& shape, const std::string& more = "") {
    return '"' + key + R"(":{"dtype":"torch.uint8","shape":)" + shape + more + "},";
  };
  const auto value = [](const std::string& key, const std::string& data) {
    return "|" + key + R"(/meta.json|{"_type":"NonTensorData","data":)" + data + "}";
  };
  const std::string table("\2\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0", 16);
  const std::string member = "{" + leaf("x", "[2]") + R"("shape":[2]})";
  return {
      "meta.json|{" + leaf("j", "[2,1]", R"(,"is_nested":true)") +
          R"("s":{"type":"L"},"c":{"type":"C"},"shape":[2]}|j.memmap|abc|j.shape.memmap|)" + table +
          R"(|s/meta.json|{"_type":"LazyStackedTensorDict","stack_dim":1}|s/0/meta.json|)" + member +
          "|s/0/x.memmap|ab" + R"(|c/meta.json|{"_type":"<class 'a.C'>","f":NaN}|c/_tensordict/meta.json|)" + member,
      R"(storage_metadata.json|{"len":3}|meta.json|{)" + leaf("done", "[4,1]") + leaf("obs", "[8]") +
          R"("_storage_shape":{"type":"N"},"is_full":{"type":"N"},"shift":{"type":"N"},"shape":[]}|obs.memmap|abcdefgh|done.memmap|1111)" +
          value("_storage_shape", "[2,2]") + value("is_full", "true") + value("shift", "1"),
      R"(manifest.json|{"components":{"b":{"path":"components/b"}}}|components/b/writer/metadata.json|{"cursor":1}|components/b/storage/a/b.c.memmap|ab)"
      R"(|components/b/storage/storage_metadata.json|{"is_pytree":true,"len":2,"metadata":{"a.b.c":{"dtype":"uint8","shape":[2]}}})"};
}

int parseExpression(std::string_view text) {
  const TensorDict inner({4}, {{"r", fullTensor(DType::Float32, {4, 1}, -2)}});
  const TensorDict dict({4}, {{"x", fullTensor(DType::Float64, {4, 3}, 0.5)},
                              {"b", fullTensor(DType::Bool, {4}, 1)},
                              {"e", fullTensor(DType::Complex64, {4, 0}, 0)},
                              {"n", inner},
                              {"j", Jagged(fullTensor(DType::Int64, {6}, 3), 1, {1, 0, 3, 2})},
                              {"t", Value(Json::Array{"a", "", "ö", 3}, DataRole::PerRow)}});
  const Tensor values = evaluate(text, dict).values;
  (void)readRegion(values, {0, std::min<std::int64_t>(values.elementCount(), 64)});
  return 1;
}

std::vector<std::string> expressionSeeds() {
  return {"0 < x[..., 1:] * -2 ** n/r <= 1e3 or not b", "isnan(log('n/r')) and any(e) != mean(x) % 3",
          "norm(relu(linear(x, [[1, 2, 3], [0, 1, 0]], [1, 2]))) / x[0, [0]]",
          "where(j in [1, 3], j[:, :] * n/r, std(diff(x))) + argmax(j) - len(j)",
          "contains(t, '\\'a') or 'b' not in t and t in ['a', ''] or len(t) == (t != 'x')"};
}

int parseTokenizer(std::string_view text) {
  return static_cast<int>(Tokenizer(text).decode(std::array<std::int64_t, 7>{0, 1, 2, -1, 1, 3, 0}).tokens.size() / 7);
}

std::vector<std::string> tokenizerSeeds() {
  return {
      R"({"model":{"vocab":{"Ã":0,"¶a":1,"<0xC3>":2}},"added_tokens":[{"id":3,"content":"▁三"}],"decoder":{"type":"ByteLevel"}})",
      R"({"model":{"vocab":[["▁a",0],["<0xC3>",0],["<0xB6>",0],["##",0]]},"decoder":{"type":"Sequence","decoders":[{"type":"ByteFallback"},{"type":"Metaspace"},{"type":"WordPiece"},{"type":"Strip","content":"a","start":1,"stop":2}]}})"};
}

std::vector<std::string> safetensorsSeeds() {
  return {safetensorsOf(
      R"({"__metadata__":{},"a.b":{"dtype":"I32","shape":[2,2],"data_offsets":[0,16]},"c":{"dtype":"BF16","shape":[],"data_offsets":[16,18]}})",
      countingInts(5))};
}

std::vector<std::string> consolidatedSeeds() {
  const std::string member =
      R"({"cls":"TensorDict","leaves":{"x":["torch.int32",[2],0,8,0]},"cls_metadata":{"batch_size":[2]}})";
  return {consolidatedOf(
      countingInts(8),
      R"({"cls":"TensorDict","non_tensors":{"t":["a",[2]]},"cls_metadata":{"batch_size":[2]},"leaves":{)"
      R"("<NJT_VALUES>j":["torch.int32",[4,2],0,32,0],"<NJT_OFFSETS>j":["torch.int32",[3],0,12,0,1],"<NJT_LENGTHS>j":["torch.int32",[2],4,12,0]},)"
      R"("s":{"cls":"LazyStackedTensorDict","cls_metadata":{"stack_dim":1},"0":)" +
          member + R"(,"1":)" + member + "}}")};
}

}  // namespace

const std::vector<Parser>& allParsers() {
  using Seeds = std::vector<std::string>;
  static const std::vector<Parser> parsers{
      {"zip", parseFile<kZipFormat>, zipSeeds},
      {"pickle", parsePickle, [] { return Seeds{pickled::whole(checkpointSeed())}; }},
      {"folder", parseFolder, folderSeeds},
      {"npy", parseFile<kNpyFormat>, [] { return Seeds{npySeed()}; }},
      {"safetensors", parseFile<kSafetensorsFormat>, safetensorsSeeds},
      {"consolidated", parseFile<kConsolidatedFormat>, consolidatedSeeds},
      {"expression", parseExpression, expressionSeeds},
      {"tokenizer", parseTokenizer, tokenizerSeeds},
      {"frames", parseFrames, frameSeeds},
      {"answer", parseAnswer, answerSeeds},
      {"request", parseRequest, requestSeeds},
      {"objects", parsePickle, objectSeeds},
      {"containers", parseAnyFile, containerSeeds},
      {"zarr", parseStore, zarrSeeds},
      {"checkpoints", parseStore, checkpointFolderSeeds},
      {"codecs", parseChunk, codecSeeds},
      {"picture", parsePicture,
       [] {
         return Seeds{pngOf(2, 3, "abc"), jpegOf(2, 3, "abc")};
       }},
      {"index", parseAndApplyIndex,
       [] {
         return Seeds{"::-1, [0, 1, -1]", "None, -1, ...", "0:2:1, 1"};
       }},
  };
  return parsers;
}

}  // namespace tdscope::test
