#include "core/operations/video.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/base/child_process.h"
#include "core/base/pipe.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "core/vocabulary/requests/entries.h"
#include "core/vocabulary/requests/pictures.h"

namespace tdscope {
namespace {

struct VideoFormat {
  std::string_view extension;
  std::string_view filters;    ///< What follows the scaling.
  std::string_view arguments;  ///< Parted by spaces.
};

// Players want even sides and YUV 4:2:0. A GIF looks far better with a palette of its own colours.
constexpr std::array kVideoFormats{
    VideoFormat{".mp4", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt yuv420p -f mp4"},
    VideoFormat{".webm", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt yuv420p -f webm"},
    VideoFormat{".gif", "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1", "-f gif"}};

/// The cameras' pictures of one step, side by side, each in the room that its first picture took.
class FrameDrawer {
 public:
  FrameDrawer(const Snapshot& dataset, const VideoOptions& options, const Job& job)
      : m_dataset(dataset), m_job(job.part(0, 1)) {
    for (const Key& camera : options.cameras) {
      const Subject subject = dataset.ask(DescribeRequest{{camera, options.index}}, m_job);
      if (!subject.readable || (!subject.holdsEncodedPictures && subject.shape.size() < 3))
        throw Error(ErrorKind::Argument, "has no picture for each step", {}, formatKey(camera));
      m_count = subject.tableRows.count;
      const Pixels first = draw(subject.selection, 0);
      m_cameras.emplace_back(subject.selection, Range{m_size.width, m_size.width + first.width});
      m_size.width += first.width;
      m_size.height = std::max(m_size.height, first.height);
    }
  }

  [[nodiscard]] std::int64_t count() const { return m_count; }
  [[nodiscard]] const Pixels& size() const { return m_size; }

  [[nodiscard]] std::vector<std::uint32_t> frame(std::int64_t step) const {
    std::vector<std::uint32_t> all(static_cast<std::size_t>(m_size.width * m_size.height));
    for (const auto& [selection, columns] : m_cameras) {
      const Pixels own = draw(selection, step);
      for (std::int64_t y = 0; y < std::min(own.height, m_size.height); ++y)
        std::copy_n(own.argb.begin() + y * own.width, std::min(own.width, columns.size()),
                    all.begin() + y * m_size.width + columns.begin);
    }
    return all;
  }

 private:
  [[nodiscard]] Pixels draw(const Selection& selection, std::int64_t step) const {
    return m_dataset
        .ask(PictureRequest{.selection = selection, .frames = {step, step + 1}, .mostSide = 2 * kUsualPictureSide},
             m_job)
        .pixels;
  }

  const Snapshot& m_dataset;
  Job m_job;
  std::vector<std::pair<Selection, Range>> m_cameras;
  Pixels m_size;
  std::int64_t m_count = 0;
};

std::vector<std::string> ffmpegCommand(const VideoFormat& format, const Pixels& size, int framesPerSecond,
                                       const std::string& file) {
  // Small frames are enlarged here, or a player would blur them.
  constexpr std::int64_t kLeastHeight = 256;
  const std::int64_t scale = ceilDiv(kLeastHeight, std::max({size.height, size.width / 8, std::int64_t{1}}));
  std::vector<std::string> command{"ffmpeg",
                                   "-v",
                                   "error",
                                   "-f",
                                   "rawvideo",
                                   "-pix_fmt",
                                   "bgr0",
                                   "-s",
                                   fmt::format("{}x{}", size.width, size.height),
                                   "-r",
                                   std::to_string(framesPerSecond),
                                   "-i",
                                   "pipe:0",
                                   "-vf",
                                   fmt::format("scale=iw*{0}:ih*{0}:flags=neighbor,{1}", scale, format.filters)};
  for (const std::string_view word : split(format.arguments, ' ')) command.emplace_back(word);
  command.push_back("file:" + file);
  return command;
}

/// Returns false if the reader has gone.
bool feedEncoder(const Descriptor& pipe, std::span<const std::byte> bytes, const Job& job) {
  constexpr int kPollMilliseconds = 50;
  while (!bytes.empty()) {
    job.checkpoint();
    pollfd room{pipe.get(), POLLOUT, 0};
    if (::poll(&room, 1, kPollMilliseconds) <= 0) continue;
    const ssize_t written = ::write(pipe.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  return true;
}

void encodeFrames(const FrameDrawer& frames, const std::vector<std::string>& command, const std::string& file,
                  const Job& job) {
  Pipe input;
  const File messages = File::createInPrivateMemory();
  std::optional<ChildProcess> ffmpeg;
  try {
    ffmpeg.emplace(ChildProcess::Setup{.command = command,
                                       .input = input.readEnd.get(),
                                       .output = messages.descriptor(),
                                       .errors = messages.descriptor()});
  } catch (const Error& error) {
    throw Error(ErrorKind::Unavailable,
                std::string("a video needs ffmpeg on this machine's PATH (") + error.what() + ")");
  }
  input.readEnd.close();
  input.writeEnd.neverBlock();
  const BrokenPipeGuard guard;
  bool isWhole = true;
  for (std::int64_t step = 0; step < frames.count() && isWhole; ++step) {
    const std::vector<std::uint32_t> frame = frames.frame(step);
    isWhole = feedEncoder(input.writeEnd, std::as_bytes(std::span(frame)), job);
    job.advance(1, frames.count());
  }
  input.writeEnd.close();
  if (ffmpeg->wait() == 0 && isWhole) return;
  std::string said(static_cast<std::size_t>(std::min(messages.status().byteSize, kKiB)), ' ');
  (void)messages.readAt(0, std::as_writable_bytes(std::span(said)));
  throw Error(ErrorKind::Io, "ffmpeg failed: " + printable(trim(said)), file);
}

}  // namespace

std::int64_t exportVideo(const Snapshot& dataset, const VideoOptions& options, const Job& job) {
  constexpr int kHighestRate = 1000;
  const auto* format = std::ranges::find(kVideoFormats, fileExtension(options.file), &VideoFormat::extension);
  if (format == kVideoFormats.end())
    throw Error(ErrorKind::Argument, "the name should end in .mp4, .webm or .gif", options.file);
  if (options.framesPerSecond < 1 || options.framesPerSecond > kHighestRate)
    throw Error(ErrorKind::Argument, "a video has 1 to " + formatCount(kHighestRate) + " frames a second");
  if (options.cameras.empty()) throw Error(ErrorKind::Argument, "no leaf has a picture for each step", dataset.path);
  const FrameDrawer frames(dataset, options, job);
  writeStaged({options.file, OutputKind::File, dataset.protectedLocalPath(), options.replacesFile}, job,
              [&](const std::string& staged) {
                encodeFrames(frames, ffmpegCommand(*format, frames.size(), options.framesPerSecond, staged), staged,
                             job);
              });
  return frames.count();
}

}  // namespace tdscope
