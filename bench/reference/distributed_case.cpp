// A second process, which is this program again, writes into a leaf that the first has mapped.

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "bench/cases.h"
#include "bench/reference/harness.h"
#include "bench/support/workbench.h"
#include "core/base/error.h"
#include "core/container/writable_mapping.h"
#include "core/tensor/copy.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope::bench {
namespace {

const Shape kFramesShape{1000, 640, 640, 3};
constexpr std::int64_t kRowsAtOnce = 5;

/// Takes a value on its standard input, fills rows with it, and sends it back.
class Filler {
 public:
  Filler() : m_path(scratchPath()), m_frames(mapNewFile(m_path, DType::UInt8, kFramesShape)) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw systemError(errno, "make a socket pair");
    m_socket = ends[0];
    std::string option = std::string(kFillerOption) + m_path;
    const std::array<char*, 3> arguments{const_cast<char*>("tdscope-bench"), option.data(), nullptr};
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    const int code = ::posix_spawn(&m_process, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    if (code != 0) throw systemError(code, "start a second process");
  }
  Filler(const Filler&) = delete;
  Filler& operator=(const Filler&) = delete;
  ~Filler() {
    ::close(m_socket);
    ::waitpid(m_process, nullptr, 0);
    ::unlink(m_path.c_str());
  }

  [[nodiscard]] std::byte fill() {
    m_value = static_cast<std::byte>(static_cast<int>(m_value) % 200 + 1);
    if (::send(m_socket, &m_value, 1, MSG_NOSIGNAL) != 1 || ::read(m_socket, &m_value, 1) != 1)
      throw Error(ErrorKind::Io, "the second process has gone");
    return m_value;
  }
  [[nodiscard]] std::byte lastOfRow(std::int64_t row) const { return readAll(m_frames[{row, -1, -1, -1}]).front(); }

 private:
  std::string m_path;
  Tensor m_frames;
  int m_socket = -1;
  pid_t m_process = 0;
  std::byte m_value{};
};

}  // namespace

void runFiller(const std::string& path) {
  const Tensor frames = mapFileForWriting(path, DType::UInt8, kFramesShape);
  for (std::uint8_t value = 0; ::read(STDIN_FILENO, &value, 1) == 1;) {
    for (const std::int64_t first : {std::int64_t{0}, kRowsAtOnce})
      fill(frames[{Slice{first, first + kRowsAtOnce}}], value);
    if (::write(STDIN_FILENO, &value, 1) != 1) return;
  }
}

void defineDistributedCase() {
  define("distributed", [] {
    const auto filler = std::make_shared<Filler>();
    return Case{[=] { return filler->fill(); },
                [=](std::byte value) {
                  return filler->lastOfRow(2 * kRowsAtOnce - 1) == value &&
                         filler->lastOfRow(2 * kRowsAtOnce) == std::byte{0};
                }};
  });
}

}  // namespace tdscope::bench
