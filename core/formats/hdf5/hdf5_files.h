#pragma once
#include <map>
#include <optional>

#include "core/base/scratch_folder.h"
#include "core/formats/format.h"
#include "core/formats/hdf5/hdf5_library.h"

namespace tdscope {

struct Hdf5File {
  std::string path;   ///< What the library opens.
  std::string label;  ///< What messages call it.
  SourcePtr content;
  std::shared_ptr<const ScratchFolder> unpacked;  ///< Holds `path`, for a file that lies within another.

  /// Throws Error if it was cut short, deleted or replaced. The library reads past the end of a file as zeros.
  void verify() const { content->lease()->verify(); }
};

/// A group or a dataset, by a path of hard links.
struct Hdf5Place {
  std::shared_ptr<const Hdf5File> file;
  std::string name;

  /// Call with the lock held. Throws Error.
  [[nodiscard]] Hdf5Handle open() const;
};

/// One file, and those that it refers to. The library would follow links by itself, but would not say where they lead,
/// and reads a missing source of a virtual dataset as its fill value. All members throw Error.
class Hdf5Files {
 public:
  /// The library opens only files on disk, so any other is first copied there. Blocks, and throws Cancelled too.
  Hdf5Files(const Candidate& first, const Job& job);

  [[nodiscard]] Hdf5Place root() const { return {m_first, ""}; }
  /// The file that `from` calls `name`. As in the library, it is also looked for beside `from`.
  [[nodiscard]] std::shared_ptr<const Hdf5File> named(const Hdf5File& from, const std::string& name);
  /// Where a path leads from a group, through soft and external links. Call with the lock held.
  [[nodiscard]] Hdf5Place follow(const Hdf5Place& group, std::string_view path);

 private:
  [[nodiscard]] Hdf5Place follow(Hdf5Place at, std::string_view path, int& linksLeft);

  std::shared_ptr<const Hdf5File> m_first;
  std::map<FileIdentity, std::shared_ptr<const Hdf5File>> m_known;
};

}  // namespace tdscope
