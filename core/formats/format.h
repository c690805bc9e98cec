#pragma once
#include <string>
#include <string_view>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// A file or folder that may be a dataset.
struct Candidate {
  std::string path;  ///< Resolved. For a file within another, it is only how messages name it.
  FileStatus status;
  SourcePtr content;  ///< Of a regular file; else null.
  std::string head;   ///< Its first bytes.
  int depth = 0;      ///< How many other files it lies within.
  /// Of all files within the outermost one, which share a limit.
  std::shared_ptr<std::int64_t> innerEntries = std::make_shared<std::int64_t>(0);

  /// Reads the head. Throws Error.
  [[nodiscard]] Candidate withContent(SourcePtr bytes) const;
  /// Some of its content, or all of it unpacked, as a file of its own. Reads the head. Throws Error.
  [[nodiscard]] Candidate inner(SourcePtr bytes, std::string label) const;
};

/// One on-disk layout. A new one is a file that defines such a constant, and a line in format.cpp.
struct Format {
  std::string_view name;
  /// Judges by content, and cheaply. May throw Error for a file that is of this format but broken.
  bool (*recognises)(const Candidate& candidate);
  /// Fills in the root and, where it knows more, the rows, notes and format. Reads metadata only. Throws Error.
  void (*read)(const Candidate& candidate, Dataset& dataset, const Job& job);
};

/// A layout that is a tree of files, whether in a folder or in a zip of one. It is added as a Format is.
struct TreeFormat {
  std::string_view name;
  bool (*recognises)(const FileTree& tree);
  /// `tree` is what `candidate` holds. A bad entry becomes a damaged node. Throws Error if the top is unusable.
  void (*read)(const std::shared_ptr<const FileTree>& tree, const Candidate& candidate, Dataset& dataset,
               const Job& job);
  /// Whether a file of this name stands for the folder that it is in, when a user opens it.
  bool (*ownsFile)(std::string_view name);
};

extern const TreeFormat kTorchRlFormat;
extern const TreeFormat kMemmapFormat;
extern const TreeFormat kZarrFormat;
extern const TreeFormat kDistributedCheckpointFormat;
extern const TreeFormat kLegacyMemmapFormat;
extern const TreeFormat kRawFolderFormat;
extern const Format kEpisodeFilesFormat;
extern const Format kZipFormat;
extern const Format kNpyFormat;
extern const Format kHdf5Format;
extern const Format kSafetensorsFormat;
extern const Format kSafetensorsShardsFormat;
extern const Format kConsolidatedFormat;
extern const Format kOldTorchSaveFormat;
extern const Format kPickleFormat;
extern const Format kCompressedFormat;

/// Null if none recognises it, or it lies too deep within other files. Throws as Format::recognises() does.
[[nodiscard]] const Format* formatOf(const Candidate& candidate);

[[nodiscard]] bool isTreeDataset(const FileTree& tree);
/// By the first TreeFormat that recognises it. Throws Error.
void readTreeDataset(const std::shared_ptr<const FileTree>& tree, const Candidate& candidate, Dataset& dataset,
                     const Job& job);
/// Whether some TreeFormat owns a file of this name.
[[nodiscard]] bool isFileOfTreeFormat(std::string_view name);

/// A file within another, as the entry at `key` of `outer`, which gets its notes. Throws Error.
[[nodiscard]] Node readInnerFile(const Format& format, const Candidate& file, const Key& key, Dataset& outer,
                                 const Job& job);

}  // namespace tdscope
