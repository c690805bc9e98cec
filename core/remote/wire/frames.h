#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/range.h"

namespace tdscope {

enum class MessageKind : std::uint8_t {
  // From the client.
  Request,
  Cancel,   ///< The client still waits to hear how the request ended.
  Abandon,  ///< It does not, so what has not been sent yet is dropped.
  Release,
  // From the server. A request ends with one answer or one failure.
  Progress,
  News,
  Draft,
  Answer,
  Failure,
  /// Between the channels themselves: so many more frames have arrived. With none, it is a sign of life.
  Receipt,
};

struct Message {
  MessageKind kind = MessageKind::Request;
  std::uint64_t id = 0;  ///< Of the request or, in a release, of the handle. In a receipt, the count.
  std::string payload;
};

/// Comes before each piece of a message, as it lies in memory.
struct FrameHeader {
  std::uint64_t id = 0;
  std::uint32_t byteSize = 0;
  MessageKind kind = MessageKind::Receipt;
  std::uint8_t startsMessage = 0;
  std::uint8_t endsMessage = 0;
  std::uint8_t isCompressed = 0;
};
static_assert(std::has_unique_object_representations_v<FrameHeader>);

/// Of the piece in one frame, both as it is sent and once it is decompressed.
inline constexpr std::size_t kMostFrameBytes = 32 * kKiB;

/// Makes frames, each compressed on its own where that helps. A frame's body ends in a line break, since some prefixes,
/// such as Slurm's srun, pass on only whole lines.
class FramePacker {
 public:
  FramePacker();

  /// Fills in the header's size and compression.
  [[nodiscard]] std::string pack(FrameHeader header, std::string_view piece);

 private:
  std::shared_ptr<void> m_compressor;
};

/// Joins frames into messages. Both members throw Error for what no sound peer sends.
class MessageAssembler {
 public:
  /// `mostBytes` is for all unfinished messages together.
  explicit MessageAssembler(std::size_t mostBytes);

  /// To be called before the frame's body is read.
  static void check(const FrameHeader& header);
  /// The message that this frame ends, if it does.
  [[nodiscard]] std::optional<Message> add(const FrameHeader& header, std::string_view body);

 private:
  std::size_t m_mostBytes;
  std::size_t m_heldBytes = 0;
  std::map<std::uint64_t, std::string> m_unfinished;
  std::shared_ptr<void> m_decompressor;
};

}  // namespace tdscope
