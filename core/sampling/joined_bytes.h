#pragma once
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/tensor/tensor.h"

namespace tdscope {

/// Reads anywhere in a source that is joined from many parts, as a lazy stack's leaf or a file's episodes are. Each
/// part's file is mapped when it is first read, and stays so. Safe on any number of threads.
class JoinedBytes {
 public:
  /// Null unless some of its parts lie in files. A source that is not joined is its own one part.
  [[nodiscard]] static std::unique_ptr<const JoinedBytes> of(const SourcePtr& source);
  explicit JoinedBytes(const SourcePtr& source);
  JoinedBytes(const JoinedBytes&) = delete;
  JoinedBytes& operator=(const JoinedBytes&) = delete;
  ~JoinedBytes();

  /// Copies `byteSize` bytes from each offset, end to end. They are whole elements. Throws Error.
  void gather(std::span<const std::int64_t> offsets, std::int64_t byteSize, std::byte* out) const;

 private:
  class GuardedFile;
  struct Piece {
    Tensor values;
    GuardedFile* file = nullptr;  // set if it is one run of that
    std::int64_t fileByteOffset = 0;
  };

  void add(const Tensor& part);
  [[nodiscard]] std::size_t pieceAt(std::int64_t offset) const;

  std::vector<Piece> m_pieces;
  std::vector<std::int64_t> m_starts{0};  // of each piece, and the end of the last
  std::map<const MappedFile*, std::unique_ptr<GuardedFile>> m_files;
};

}  // namespace tdscope
