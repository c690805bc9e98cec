#include "core/io/zip/zip_tree.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/zip/zip_crc.h"
#include "core/tensor/reading/blocks.h"

namespace tdscope {
namespace {

bool isClutter(const ZipMember& member) {
  return member.name.ends_with('/') || member.name.starts_with("__MACOSX/") || fileName(member.name) == ".DS_Store";
}

std::string asFolderPrefix(const std::string& folder) { return folder.empty() ? folder : folder + "/"; }

}  // namespace

ZipTree::ZipTree(SourcePtr archive, std::string label) : m_archive(std::move(archive)), m_label(std::move(label)) {
  ZipDirectory directory;
  try {
    directory = readZipDirectory(m_archive);
  } catch (const Error& error) {
    throw error.inFile(m_label);
  }
  m_recovered = directory.recovered;
  std::vector<ZipMember>& members = directory.members;
  for (ZipMember& member : members) {
    std::ranges::replace(member.name, '\\', '/');  // as some Windows tools write
    if (member.name.starts_with("./")) member.name.erase(0, 2);
  }
  std::erase_if(members, isClutter);
  if (!members.empty()) m_top = members.front().name.substr(0, members.front().name.find('/') + 1);
  if (!std::ranges::all_of(members, [&](const ZipMember& member) { return member.name.starts_with(m_top); }))
    m_top.clear();
  for (ZipMember& member : members) {
    const std::string path = member.name.substr(m_top.size());
    if (m_files.insert_or_assign(path, std::move(member)).second) m_paths.push_back(path);
  }
}

std::string ZipTree::describe(const std::string& path) const { return joinPath(m_label, m_top + path); }

std::optional<FileStatus> ZipTree::status(const std::string& path) const {
  if (const auto file = m_files.find(path); file != m_files.end() && !path.empty())
    return FileStatus{FileType::Regular, {}, std::max<std::int64_t>(file->second.byteSize, 0)};
  const auto inside = m_files.lower_bound(asFolderPrefix(path));
  if (inside == m_files.end() || !inside->first.starts_with(asFolderPrefix(path))) return std::nullopt;
  // An archive has no links, so its first file and the length of its path tell a folder from all others.
  return FileStatus{FileType::Folder, {reinterpret_cast<std::uintptr_t>(&inside->first), path.size()}};
}

std::vector<std::string> ZipTree::list(const std::string& folder) const {
  const std::string prefix = asFolderPrefix(folder);
  std::set<std::string> names;
  for (auto file = m_files.lower_bound(prefix); file != m_files.end() && file->first.starts_with(prefix);) {
    const std::size_t slash = file->first.find('/', prefix.size());
    names.insert(file->first.substr(prefix.size(), slash - prefix.size()));
    // Past all that lies in that folder, which may be a million chunks.
    file = slash == std::string::npos ? std::next(file)
                                      : m_files.lower_bound(file->first.substr(0, slash) + char{'/' + 1});
  }
  names.erase("");
  return {names.begin(), names.end()};
}

bool ZipTree::hasItsCrc(const std::string& path, const Job& job) const {
  const ZipMember& member = m_files.at(path);
  if (member.method != 0 || m_recovered) return true;
  const SourcePtr bytes = open(path);
  const auto add = [](RunningCrc& part, const Block& block) {
    if (block.isHole()) return part.merge(RunningCrc::ofZeros(block.count()));
    part.add({block.data[0], static_cast<std::size_t>(block.count())});
  };
  const BlockReader reader(Tensor(bytes, DType::UInt8, Shape{bytes->byteSize()}));
  return foldBlocks(reader, job, RunningCrc(), add).value == member.crc;
}

void ZipTree::checkCrc(const std::string& path, const Job& job) const {
  if (hasItsCrc(path, job)) return;
  throw Error(ErrorKind::Format,
              "does not have the CRC that the archive records, so its bytes have changed and NumPy refuses it",
              describe(path));
}

void ZipTree::checkCrcsUnder(const std::vector<Leaf>& leaves, const Job& job) const {
  std::map<std::int64_t, const std::string*> byOffset;
  for (const auto& [path, member] : m_files) byOffset.emplace(member.headerOffset, &path);
  std::set<std::string> wanted;
  const Storage archive = m_archive->storage();
  bool isAnyElsewhere = false;  // as one that is joined from chunks, which may be any of the members
  for (const Leaf& leaf : leaves) {
    const Storage own = leaf.values.storage();
    const auto after = byOffset.upper_bound(own.fileByteOffset - archive.fileByteOffset - 1);
    if (!own.file.empty() && own.file == archive.file && after != byOffset.begin()) {
      wanted.insert(*std::prev(after)->second);
    } else {
      isAnyElsewhere = isAnyElsewhere || own.kind == StorageKind::Streamed;
    }
  }
  std::vector<std::string> changed;
  for (const auto& [path, member] : m_files) {
    const bool matters = isAnyElsewhere || wanted.contains(path) || path.ends_with(".json") || path.ends_with(".pkl");
    if (matters && member.crc != 0 && !hasItsCrc(path, job) && member.crc != RunningCrc::ofZeros(member.byteSize).value)
      changed.push_back(path);
  }
  if (changed.empty()) return;
  throw Error(ErrorKind::Format,
              "the CRC of " + joinSome(changed) +
                  " is not the one that the archive records, so it is damaged or was changed in place",
              m_label);
}

SourcePtr ZipTree::open(const std::string& path) const {
  const auto file = m_files.find(path);
  if (file == m_files.end())
    throw Error(ErrorKind::Format, m_recovered ? "is missing, since the archive is truncated" : "is missing",
                describe(path));
  return openZipMember(m_archive, file->second, describe(path));
}

}  // namespace tdscope
