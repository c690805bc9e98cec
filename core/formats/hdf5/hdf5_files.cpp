#include "core/formats/hdf5/hdf5_files.h"

#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/io/file_tree.h"
#include "core/tensor/chunks/held_chunks.h"
#include "core/tensor/sources/mapped_file.h"
#include "core/tensor/transfer.h"

namespace tdscope {

Hdf5Handle Hdf5Place::open() const {
  const Hdf5Handle opened = openHdf5File(file->path);  // the object keeps it open
  const Hdf5Handle access(hdf5AccessWithinFile(H5P_LINK_ACCESS), "make a property list");
  return {H5Oopen(opened, name.empty() ? "/" : name.c_str(), access), "open an entry"};
}

Hdf5Files::Hdf5Files(const Candidate& first, const Job& job) {
  Hdf5File file{first.path, first.path, first.content};
  if (const Storage storage = first.content->storage();
      storage.file != first.path || storage.fileBytes != first.content->byteSize()) {
    const Tensor bytes(first.content, DType::UInt8, Shape{first.content->byteSize()});
    if (bytes.byteSize() > diskHeadroom(spillFolder()).bytes / 2)
      throw Error(ErrorKind::Refused,
                  "is an HDF5 file within another file, and " + spillFolder() + " has no room to unpack it");
    file.unpacked = std::make_shared<const ScratchFolder>(spillFolder(), "tdscope-hdf5-");
    file.path = file.unpacked->path() + "/unpacked.h5";
    writeNewFile(file.path, [&](const File& copy) {
      copy.resize(bytes.byteSize());
      copyToFile(bytes, copy, 0, job.part(0, 1));
    });
  }
  const auto status = fileStatus(file.path);
  if (!status) throw Error(ErrorKind::NoSuchFile, "no such file or folder");
  m_first = m_known[status->identity] = std::make_shared<const Hdf5File>(std::move(file));
}

std::shared_ptr<const Hdf5File> Hdf5Files::named(const Hdf5File& from, const std::string& name) {
  const std::string folder = parentPath(from.label);
  const std::string direct = name.starts_with('/') ? name : joinPath(folder, name);
  for (const std::string& path :
       {direct, joinPath(folder, fileName(name)), joinPath(parentPath(resolvedPath(from.path)), name)}) {
    const auto status = fileStatus(path);
    if (!status || status->type != FileType::Regular) continue;
    auto& known = m_known[status->identity];
    if (!known) known = std::make_shared<const Hdf5File>(Hdf5File{path, path, mapWholeFile(path, *status)});
    return known;
  }
  throw Error(ErrorKind::Format, "its data is in " + name + ", which is missing");
}

Hdf5Place Hdf5Files::follow(const Hdf5Place& group, std::string_view path) {
  int linksLeft = 16;  // as in the library
  return follow(group, path, linksLeft);
}

Hdf5Place Hdf5Files::follow(Hdf5Place at, std::string_view path, int& linksLeft) {
  if (path.starts_with('/')) at.name.clear();
  for (const std::string_view part : split(path, '/')) {
    if (part.empty() || part == ".") continue;
    const Hdf5Handle group = at.open();
    const std::string name(part);
    H5L_info_t link{};
    if (H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT) < 0)
      throw Error(ErrorKind::Format,
                  "leads to " + at.name + "/" + name + " in " + at.file->label + ", which is missing");
    if (link.type == H5L_TYPE_HARD) {
      at.name += "/" + name;
      continue;
    }
    if (linksLeft-- == 0) throw Error(ErrorKind::Format, "is a link that leads to links without end");
    std::string target(link.u.val_size + 1, '\0');
    checkHdf5(H5Lget_val(group, name.c_str(), target.data(), link.u.val_size, H5P_DEFAULT), "read a link");
    const char* file = nullptr;
    const char* object = target.data();
    if (unsigned flags = 0; link.type != H5L_TYPE_SOFT) {
      checkHdf5(H5Lunpack_elink_val(target.data(), link.u.val_size, &flags, &file, &object), "read a link");
      at = {named(*at.file, file), ""};
    }
    at = follow(at, object, linksLeft);
  }
  return at;
}

}  // namespace tdscope
