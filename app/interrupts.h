#pragma once
#include <functional>

namespace tdscope {

/// Turns the first Ctrl-C, SIGTERM or SIGHUP into a call of `onInterrupt` on a thread of its own, so that the program
/// can clean up; another, over a second later, ends it at once. A closed pipe or a file-size limit becomes a failed
/// write. Call before any other thread starts.
void watchInterrupts(std::function<void()> onInterrupt);

/// If a signal was caught, dies of it now, as a calling shell expects.
void dieIfInterrupted();

}  // namespace tdscope
