#pragma once
#include <span>
#include <typeindex>

#include "core/service/service.h"

namespace tdscope {

class ArchiveReader;
class ArchiveWriter;

/// Serialises one type, held in a std::any.
struct Codec {
  void (*write)(ArchiveWriter& writer, const std::any& value);
  std::any (*read)(ArchiveReader& reader);
};

/// Whether a request may read all of a dataset. One that does can be run in shards.
enum class Scanning : std::uint8_t { No, AlwaysReads, MayReuse, Prepares };

/// All that follows from one line of the list of requests.
struct RequestKind {
  std::type_index type;
  std::any (*handle)(const Question& question, const Job& job, const OnAnyDraft& onDraft);
  Codec request;
  Codec draft;
  Codec answer;
  /// A draft that crosses a slow link much sooner than this answer or draft; empty if there is none.
  std::any (*previewOf)(const std::any& answer);
  /// It makes nothing and its answer holds no handle, so a client that no longer wants it need not wait.
  bool isReadOnly = false;
  Scanning scanning = Scanning::No;

  [[nodiscard]] RequestKind scans(Scanning how = Scanning::MayReuse) const {
    RequestKind kind = *this;
    kind.scanning = how;
    return kind;
  }
};

/// A kind's place here is its number on the wire.
[[nodiscard]] std::span<const RequestKind> requestKinds();
/// Throws std::logic_error for a type that is not listed.
[[nodiscard]] std::size_t kindNumberOf(const std::any& request);

}  // namespace tdscope
