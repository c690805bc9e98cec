#pragma once
#include <functional>
#include <set>
#include <span>

#include "core/dict/dataset.h"
#include "core/vocabulary/output_format.h"

namespace tdscope {

/// What is to be written. Its tensors are views.
struct Content {
  TensorDict dict;
  RowModel rows;  ///< The default, unless the writer records rows.
  std::vector<Companion> companions;
  bool reservesSpace = false;  ///< Its leaves are zeros, whose disk space is to be taken now.
};

/// Content as one format holds it.
struct Fitted {
  TensorDict dict;  ///< As it will be read back.
  Caveats caveats;
  /// Makes the file or folder, inside writeStaged(). Holes stay holes. Blocks, and throws Error and Cancelled.
  std::function<void(const std::string& path, const Job& job)> write;
  std::string loading;                     ///< Lines of Python that load it from `path`.
  std::set<Key> streamed;                  ///< The leaves that will not be mapped.
  std::optional<std::int64_t> leastBytes;  ///< Set where that is not what the leaves take.
};

/// One format that is written. A new one is such a constant beside its reader, and a line in writer.cpp.
struct Writer {
  OutputFormat format;
  /// Reads no value, and touches no disk. Throws Error for what cannot be written even with a loss.
  Fitted (*fit)(const Content& content);
  bool recordsRows = false;  ///< It keeps a buffer's length and cursor.

  /// Whether a path of this name can be of its format. Throws as writerFor() does.
  [[nodiscard]] bool takes(const std::string& path) const;
};

extern const Writer kMemmapWriter;
extern const Writer kTdzWriter;
extern const Writer kSafetensorsWriter;
extern const Writer kZarrWriter;
extern const Writer kHdf5Writer;
extern const Writer kNpzWriter;
extern const Writer kNpyWriter;
extern const Writer kCsvWriter;
extern const Writer kBytesWriter;

// These share their suffix, or the lack of one, with a writer above. The content decides for them.

/// What TorchRL's ReplayBuffer.loads reads.
extern const Writer kCheckpointWriter;
extern const Writer kZarr2Writer;
/// A folder in which each entry is a file in the format that its name has, or else such a folder.
extern const Writer kFilesWriter;

/// Those that a suffix chooses.
[[nodiscard]] std::span<const Writer* const> writers();
/// The one that the path's suffix chooses; null if that is of a format which is not written.
[[nodiscard]] const Writer* findWriter(const std::string& path);
/// The same, or `preferred` if that takes the path too. Throws Error, naming the formats, if there is none.
[[nodiscard]] const Writer& writerFor(const std::string& path, const Writer* preferred = nullptr);
/// The same for a tree, which a format of one leaf cannot hold.
[[nodiscard]] const Writer& treeWriterFor(const std::string& path, const Writer* preferred = nullptr);

}  // namespace tdscope
