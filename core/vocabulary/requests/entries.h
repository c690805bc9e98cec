#pragma once
#include <string>

#include "core/vocabulary/catalog.h"
#include "core/vocabulary/subject.h"

namespace tdscope {

// Questions about a dataset's tree. Only ValuesRequest reads values, and DescribeRequest a few bytes.

struct CatalogOptions {
  bool withStackedViews = true;
  bool withAllocatedBytes = false;
  bool withContent = false;
  bool isTopOnly = false;  ///< Nothing below the top is listed or counted.
};

struct CatalogRequest {
  using Answer = Catalog;

  Selection selection;
  CatalogOptions options;
};

/// It fails for a wrong key or index.
struct DescribeRequest {
  using Answer = Subject;

  Selection selection;
};

/// The key that a user means, which may be written as in Python. It is relative to `under`, and need not exist.
struct FindKeyRequest {
  using Answer = Key;

  std::string text;
  Key under;
};

/// A node that has no numbers to draw, in words: printable lines, cut at a generous length.
struct TextRequest {
  using Answer = std::string;

  Selection selection;
};

inline constexpr std::int64_t kMostJsonValues = 10'000'000;

/// A leaf's values as nested lists.
struct ValuesRequest {
  using Answer = Json;

  Selection selection;
};

/// A short Python program that loads the selection; empty where Python cannot.
struct PythonRequest {
  using Answer = std::string;

  Selection selection;
};

/// The folder of a leaf's own file, or else the dataset's; empty if there is none.
struct FolderRequest {
  using Answer = std::string;

  Key key;
};

struct RawPreview {
  Shape shape;
  std::int64_t byteSize = 0;
  std::int64_t fileByteSize = 0;
};

/// What a file whose metadata is lost would be, if read as "DTYPE:SHAPE". It fails if that does not fit.
struct RawPreviewRequest {
  using Answer = RawPreview;

  Key key;
  std::string form;
};

}  // namespace tdscope
