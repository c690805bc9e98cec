#include "core/formats/memmap/raw_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/formats/format.h"
#include "core/formats/link_guard.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/memmap/memmap_reader.h"
#include "core/formats/metadata.h"

namespace tdscope {
namespace {

bool isLeafFile(std::string_view name) { return name.ends_with(kLeafSuffix); }

bool hasLeafFiles(const FileTree& tree, const std::string& folder) {
  return std::ranges::any_of(tree.list(folder), isLeafFile);
}

std::map<Key, std::string> rawFormsOf(const OpenOptions& options) {
  std::map<Key, std::string> forms;
  for (const std::string& option : options.rawLeaves) {
    const std::size_t equals = option.rfind('=');
    if (equals == std::string::npos)
      throw Error(ErrorKind::Argument, "a raw leaf is given as KEY=DTYPE:SHAPE, not " + option);
    forms[parseKey(option.substr(0, equals))] = option.substr(equals + 1);
  }
  return forms;
}

class RawReader {
 public:
  RawReader(const FileTree& tree, Dataset& dataset, const Job& job)
      : m_tree(tree), m_dataset(dataset), m_job(job), m_forms(rawFormsOf(dataset.options)) {}

  TensorDict readTop() {
    TensorDict dict = read("", {});
    if (!m_forms.empty())
      throw Error(ErrorKind::Argument, "there is no such .memmap file to read as raw", {},
                  formatKey(m_forms.begin()->first));
    return dict;
  }

 private:
  TensorDict read(const std::string& folder, const Key& key) {
    m_job.checkpoint();
    return *m_guard.visit(m_tree, folder, [&] { return readEntries(folder, key); }).as<TensorDict>();
  }

  TensorDict readEntries(const std::string& folder, const Key& key) {
    TensorDict dict;
    for (const std::string& name : m_tree.list(folder)) {
      const std::string path = joinPath(folder, name);
      if (name.starts_with('.')) continue;
      if (name.ends_with(kLeafSuffix)) {
        const std::string stem = fileStem(name);
        dict.adopt(stem, readLeaf(path, childKey(key, stem)));
        continue;
      }
      Node inner = readOrDamaged(m_tree.describe(path), [&] { return readSubfolder(path, childKey(key, name)); });
      if (inner.as<Damaged>() != nullptr || !inner.as<TensorDict>()->entries().empty())
        dict.adopt(name, std::move(inner));
    }
    return dict;
  }

  TensorDict readSubfolder(const std::string& path, const Key& key) {
    if (!m_tree.has(path, FileType::Folder)) return {};
    const auto wanted = m_forms.lower_bound(key);
    const bool overridden = wanted != m_forms.end() && isWithin(wanted->first, key);
    if (!overridden && m_tree.has(joinPath(path, kMetaFile))) return readMemmapFolder(m_tree, path, m_dataset, m_job);
    return hasLeafFiles(m_tree, path) ? read(path, key) : TensorDict();
  }

  Node readLeaf(const std::string& path, const Key& key) {
    if (const auto form = m_forms.extract(key)) return readAs(m_tree.open(path), form.mapped());
    return readOrDamaged({}, [&] { return readAs(m_tree.open(path), "uint8"); });
  }

  const FileTree& m_tree;
  Dataset& m_dataset;
  const Job& m_job;
  std::map<Key, std::string> m_forms;
  LinkGuard m_guard;
};

}  // namespace

Tensor readAs(const SourcePtr& file, std::string_view form) {
  const std::size_t colon = form.find(':');
  const DType dtype = parseDType(trim(form.substr(0, colon)));
  std::string sizes(colon == std::string_view::npos ? "-1" : form.substr(colon + 1));
  const std::size_t open = sizes.find("-1");
  if (open == std::string::npos) return {file, dtype, parseShape(sizes)};
  const auto place =
      static_cast<std::size_t>(std::count(sizes.begin(), sizes.begin() + static_cast<std::ptrdiff_t>(open), ','));
  Shape shape = parseShape(sizes.erase(open, 1));
  const std::int64_t stepBytes = checkedByteSize(shape, itemBytes(dtype));
  if (stepBytes == 0 || file->byteSize() % stepBytes != 0) {
    throw Error(ErrorKind::Argument,
                fmt::format("its {} bytes are no multiple of {}, so it cannot be {}", formatCount(file->byteSize()),
                            stepBytes, form),
                file->storage().file);
  }
  shape[place] = file->byteSize() / stepBytes;
  return {file, dtype, shape};
}

Key rawKeyOf(const std::string& path) { return {fileStem(path)}; }

void readRawFile(const SourcePtr& file, Dataset& dataset) {
  const Key key = rawKeyOf(dataset.name);
  const std::map<Key, std::string> forms = rawFormsOf(dataset.options);
  if (forms.size() != 1 || forms.begin()->first != key)
    throw Error(ErrorKind::Argument,
                "a file of bare values is named by its stem: --raw " + formatKey(key) + "=DTYPE:SHAPE");
  TensorDict dict;
  dict.adopt(key[0], readAs(file, forms.begin()->second));
  dataset.root = dict;
  dataset.format = "file of bare values";
  dataset.lacksMetadata = dataset.isNamedAfterFile = true;
}

// A folder whose metadata is lost. Each of its files is bytes, unless the options say how to read it.
const TreeFormat kRawFolderFormat{
    "folder of raw files",
    [](const FileTree& tree) { return hasLeafFiles(tree, ""); },
    [](const auto& tree, const Candidate&, Dataset& dataset, const Job& job) {
      dataset.root = RawReader(*tree, dataset, job).readTop();
      dataset.lacksMetadata = true;
      if (dataset.options.rawLeaves.empty()) {
        dataset.notes.push_back(tree->describe("") +
                                " has no usable meta.json, so its files are shown as bytes. Give one a dtype and shape "
                                "with Read as, or --raw.");
      }
    },
    isLeafFile,
};

}  // namespace tdscope
