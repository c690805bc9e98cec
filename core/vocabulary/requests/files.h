#pragma once
#include <string>
#include <vector>

#include "core/base/range.h"
#include "core/vocabulary/handle.h"

namespace tdscope {

// The files of the service's machine, for a client that is on another.

struct FolderEntry {
  std::string name;
  bool isFolder = false;
  bool isDataset = false;  ///< Only the first kMostExaminedEntries are examined.
  std::int64_t byteSize = 0;
};

inline constexpr std::size_t kMostBrowsedEntries = 20'000;
inline constexpr std::size_t kMostExaminedEntries = 500;

struct FolderListing {
  std::string path;  ///< Resolved.
  bool isDataset = false;
  std::vector<FolderEntry> entries;  ///< By name, less the hidden ones.
  bool isCut = false;                ///< There are more than kMostBrowsedEntries.
};

/// A file stands for its folder.
struct BrowseRequest {
  using Answer = FolderListing;
  std::string path;
};

/// Where the service may write something that its client will then fetch. All that is there goes with the handle.
struct Staging {
  Handle handle;
  std::string path;  ///< Nothing is there yet.
};

struct StagingRequest {
  using Answer = Staging;
  std::string name;  ///< Of the file or folder, whose extension may choose its format.
};

struct StagedFile {
  std::string path;  ///< Below the staged folder, which itself has an empty one. So has a lone file.
  bool isFolder = false;
  std::int64_t byteSize = 0;
  Ranges data;  ///< What is not a hole.
};

/// Each folder comes before what is in it.
struct StagedFilesRequest {
  using Answer = std::vector<StagedFile>;
  Handle staging;
};

inline constexpr std::int64_t kMostStagedBytes = 4 * kMiB;

/// A part of all the staged files' data, laid end to end in the order of their list.
struct StagedBytesRequest {
  using Answer = std::string;
  Handle staging;
  Range bytes;
};

}  // namespace tdscope
