#include "core/formats/zip/zip_tree.h"

#include <isa-l/crc.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/tensor/region_reader.h"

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

std::function<void(const Job&)> ZipTree::crcCheckOf(const std::string& path) const {
  const ZipMember& member = m_files.at(path);
  if (member.method != 0 || m_recovered) return nullptr;
  return [archive = m_archive, member, label = describe(path)](const Job& job) {
    const SourcePtr bytes = openZipMember(archive, member, label);
    RegionReader reader(Tensor(bytes, DType::UInt8, Shape{bytes->byteSize()}));
    std::uint32_t crc = 0;
    for (Range piece; piece.end < bytes->byteSize(); reader.doneWith(piece)) {
      job.checkpoint();
      piece = {piece.end, std::min(piece.end + kMiB, bytes->byteSize())};
      crc = ::crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(reader.view(piece)),
                              static_cast<std::uint64_t>(piece.size()));
    }
    reader.verify();
    if (crc != member.crc)
      throw Error(ErrorKind::Format,
                  "does not have the CRC that the archive records, so its bytes have changed and NumPy refuses it",
                  label);
  };
}

SourcePtr ZipTree::open(const std::string& path) const {
  const auto file = m_files.find(path);
  if (file == m_files.end())
    throw Error(ErrorKind::Format, m_recovered ? "is missing, since the archive is truncated" : "is missing",
                describe(path));
  return openZipMember(m_archive, file->second, describe(path));
}

}  // namespace tdscope
