#include "core/remote/wire/frames.h"

#include <zstd.h>

#include <cstring>
#include <new>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

Error notAFrame() { return {ErrorKind::Format, "the other end sent something that is not a frame"}; }

}  // namespace

FramePacker::FramePacker() : m_compressor(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!m_compressor) throw std::bad_alloc();
}

std::string FramePacker::pack(FrameHeader header, std::string_view piece) {
  constexpr std::size_t kLeastWorthCompressing = 256;
  std::string frame(sizeof header + piece.size(), '\0');
  if (piece.size() >= kLeastWorthCompressing) {
    // It fails where the result would be no smaller.
    const std::size_t byteSize = ZSTD_compressCCtx(static_cast<ZSTD_CCtx*>(m_compressor.get()), &frame[sizeof header],
                                                   piece.size(), piece.data(), piece.size(), 1);
    header.isCompressed = ZSTD_isError(byteSize) == 0 ? 1 : 0;
    if (header.isCompressed != 0) frame.resize(sizeof header + byteSize);
  }
  if (header.isCompressed == 0) frame.replace(sizeof header, piece.size(), piece);
  frame += '\n';
  header.byteSize = static_cast<std::uint32_t>(frame.size() - sizeof header);
  std::memcpy(frame.data(), &header, sizeof header);
  return frame;
}

MessageAssembler::MessageAssembler(std::size_t mostBytes)
    : m_mostBytes(mostBytes), m_decompressor(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!m_decompressor) throw std::bad_alloc();
}

void MessageAssembler::check(const FrameHeader& header) {
  if (header.kind > MessageKind::Receipt || header.byteSize > kMostFrameBytes + 1) throw notAFrame();
}

std::optional<Message> MessageAssembler::add(const FrameHeader& header, std::string_view body) {
  constexpr std::size_t kMostUnfinished = 4096;
  if (m_unfinished.size() >= kMostUnfinished || !body.ends_with('\n')) throw notAFrame();
  body.remove_suffix(1);
  std::string& payload = m_unfinished[header.id];
  if (header.startsMessage != 0) m_heldBytes -= std::exchange(payload, {}).size();  // the rest of that was withdrawn

  const std::size_t before = payload.size();
  if (header.isCompressed != 0) {
    payload.resize(before + kMostFrameBytes);
    const std::size_t byteSize = ZSTD_decompressDCtx(static_cast<ZSTD_DCtx*>(m_decompressor.get()), &payload[before],
                                                     kMostFrameBytes, body.data(), body.size());
    if (ZSTD_isError(byteSize) != 0) throw notAFrame();
    payload.resize(before + byteSize);
  } else {
    payload += body;
  }
  m_heldBytes += payload.size() - before;
  if (m_heldBytes > m_mostBytes) {
    throw Error(ErrorKind::Refused,
                "a message is past the limit of " + formatBytes(static_cast<std::int64_t>(m_mostBytes)));
  }
  if (header.endsMessage == 0) return std::nullopt;
  m_heldBytes -= payload.size();
  return Message{header.kind, header.id, std::move(m_unfinished.extract(header.id).mapped())};
}

}  // namespace tdscope
