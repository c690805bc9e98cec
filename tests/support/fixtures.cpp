#include "tests/support/fixtures.h"

#include <hwy/targets.h>

#include <filesystem>
#include <fstream>
#include <numeric>

#include "core/dict/node_text.h"
#include "core/dict/walk.h"
#include "core/formats/memmap/memmap_writer.h"
#include "core/formats/pickle/pickle_summary.h"
#include "core/open/open.h"
#include "core/tensor/convert.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/mapped_file.h"

namespace tdscope::test {

std::string Sandbox::path() const { return resolvedPath(m_folder.path().toStdString()); }

void writeFile(const std::string& path, std::string_view content) {
  std::filesystem::create_directories(parentPath(path));
  std::ofstream(path, std::ios::binary) << content;
}

void patchFile(const std::string& path, std::int64_t byteOffset, std::string_view content) {
  std::fstream(path, std::ios::binary | std::ios::in | std::ios::out).seekp(byteOffset) << content;
}

std::string readFile(const std::string& path) { return File::openToRead(path).readAll(); }

std::vector<double> realsOf(const Tensor& tensor) {
  std::vector<double> reals(static_cast<std::size_t>(tensor.elementCount()));
  toReals(tensor.dtype(), readAll(tensor).data(), reals.data(), tensor.elementCount());
  return reals;
}

Tensor counting(const Shape& shape, DType dtype) {
  std::vector<std::int64_t> numbers(static_cast<std::size_t>(elementCount(shape)));
  std::iota(numbers.begin(), numbers.end(), 0);
  return Tensor::copyOf(readAll(castLazily(tensorOf(numbers, DType::Int64), dtype)), dtype, shape);
}

Tensor mapFile(const std::string& path, DType dtype, const Shape& shape) {
  const FileStatus status = fileStatus(path).value();
  return {std::make_shared<MappedFile>(path, status)->region(0, status.byteSize), dtype, shape};
}

void writeSparseFile(const std::string& path, std::int64_t byteSize) { File::create(path).resize(byteSize); }

TensorDict steps() {
  TensorDict dict({{10}, "cpu"});
  dict.set({"observation"}, counting({10, 3}, DType::Float32));
  dict.set({"action"}, counting({10}));
  dict.set({"pixels"}, counting({10, 4, 6, 3}, DType::UInt8));
  dict.set({"next", "reward"}, counting({10, 1}, DType::Float32));
  dict.set({"next", "done"}, counting({10, 1}, DType::Bool));
  return dict;
}

TensorDict everyKind() {
  std::vector<Node> members;
  for (const std::int64_t width : {2, 5}) {
    TensorDict member(DictTraits{{3}});
    member.set({"ragged"}, counting({3, width}, DType::Float32));
    members.emplace_back(member);
  }
  TensorDict sample({.batchSize = {3}, .className = "lab.Sample"});
  sample.set({"label"}, counting({3}));
  sample.set({"mask"}, Value({}, DataRole::ClassField));

  TensorDict dict(DictTraits{{3}});
  dict.set({"x"}, counting({3, 2}, DType::Float16));
  dict.set({"agents"}, TensorDict::lazyStack(members, 1));
  dict.set({"tokens"}, Jagged(counting({12}), 2, {1, 2, 3, 2, 2, 2}));
  dict.set({"sample"}, sample);
  dict.set({"task"}, Value(Json::parse(R"({"lr": 0.5, "tags": ["a"]})")));
  dict.set({"prompt"}, Value(Json::parse(R"(["one", "two", "three"])"), DataRole::PerRow));
  dict.set({"when"}, opaquePickle(tensorOf<char>({'\x80', 2, 'N', '.'}, DType::UInt8).source(), DataRole::Shared));
  dict.set({"nothing"}, TensorDict(DictTraits{{3}}));
  dict.set({"hollow"}, counting({3, 0}, DType::Float32));
  return dict;
}

DatasetPtr save(const TensorDict& dict, const std::string& path, const RowModel& rows) {
  std::filesystem::create_directories(parentPath(path));
  writeMemmapFolder(layOutMemmap(dict, rows), path, LeafContent::Values, {});
  return openDataset(path);
}

DatasetPtr inMemory(const TensorDict& dict) {
  return std::make_shared<const Dataset>(Dataset{.name = "memory", .root = dict});
}

std::string structureOf(const Node& node) {
  std::string text;
  forEachNode(node, {}, [&](const Key& key, const Node& found) {
    text += formatKey(key) + " " + std::string(kindName(found.kind())) + " " + shapeText(found);
    if (const Tensor* values = found.values()) text += " " + std::string(dtypeName(values->dtype()));
    if (const auto* jagged = found.as<Jagged>())
      text += " " + formatShape({jagged->sizes().begin(), jagged->sizes().end()});
    if (const auto* value = found.as<Value>()) text += value->json->dump();
    if (const auto* dict = found.as<TensorDict>()) text += dict->traits().className;
    text += "\n";
  });
  return text;
}

std::string structureOf(const Catalog& catalog) {
  std::string text;
  for (std::size_t place = 0; place < catalog.entries.size(); ++place) {
    const CatalogEntry& entry = catalog.entries[place];
    text += formatKey(catalog.keyOf(place)) + " " + std::string(kindName(entry.kind)) + " " + catalog.shapeText(place);
    if (entry.dtype) text += " " + std::string(dtypeName(*entry.dtype));
    text += catalog.detailsOf(place).traits.className + "\n";
  }
  return text;
}

ScopedLimit::ScopedLimit(int resource, rlim_t limit) : m_resource(resource) {
  ::getrlimit(resource, &m_before);
  const rlimit lowered{limit, m_before.rlim_max};
  ::setrlimit(resource, &lowered);
}

ScopedLimit::~ScopedLimit() { ::setrlimit(m_resource, &m_before); }

std::vector<std::uint8_t> Dice::bytes(std::int64_t count) {
  std::vector<std::uint8_t> result(static_cast<std::size_t>(count));
  for (std::uint8_t& byte : result) byte = static_cast<std::uint8_t>(m_engine());
  return result;
}

void forEachInstructionSet(const std::function<void()>& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check();
    if (!QTest::currentTestFailed()) continue;
    qWarning("with the instruction set %s", hwy::TargetName(target));
    break;
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace tdscope::test
