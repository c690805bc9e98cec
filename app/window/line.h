#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tdscope::ui {

/// One end of a connection between a call of the program and a window of the same user, or the place where a window
/// takes such calls. Its name is in Linux's abstract namespace, so a crash leaves nothing behind. It needs no Qt.
class Line {
 public:
  using Message = std::vector<std::string>;

  /// The name that this user's window has on this display.
  [[nodiscard]] static std::string usualName();
  /// Empty if the name is taken.
  [[nodiscard]] static std::optional<Line> listen(const std::string& name);
  /// Empty unless a process of this user listens there.
  [[nodiscard]] static std::optional<Line> call(const std::string& name);

  Line(Line&& other) noexcept : m_descriptor(std::exchange(other.m_descriptor, -1)) {}
  Line& operator=(Line&& other) noexcept;
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line();

  [[nodiscard]] int descriptor() const { return m_descriptor; }
  /// Never waits. Empty unless a process of this user is calling.
  [[nodiscard]] std::optional<Line> answer() const;
  /// Never waits. If it is lost, no reply comes.
  void send(const Message& message) const;
  /// False if `patience` passes with no message and the other end still there.
  [[nodiscard]] bool await(std::chrono::milliseconds patience) const;
  /// Never waits. Empty if there is none.
  [[nodiscard]] Message receive() const;

 private:
  explicit Line(int descriptor) : m_descriptor(descriptor) {}
  [[nodiscard]] bool reachesThisUser() const;

  int m_descriptor;
};

}  // namespace tdscope::ui
