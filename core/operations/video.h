#pragma once
#include "core/service/snapshot.h"

namespace tdscope {

struct VideoOptions {
  std::vector<Key> cameras;  ///< Side by side.
  std::string index;         ///< Picks the steps from the filled rows, oldest first.
  std::string file;          ///< On this machine. It ends in .mp4, .webm or .gif.
  int framesPerSecond = 30;
  bool replacesFile = false;
};

/// Draws each frame beside the data, and has this machine's ffmpeg encode them. Returns how many there were. Blocks,
/// and throws Error and Cancelled; the file is then as it was.
std::int64_t exportVideo(const Snapshot& dataset, const VideoOptions& options, const Job& job);

}  // namespace tdscope
