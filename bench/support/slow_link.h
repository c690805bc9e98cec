#pragma once
#include <string>
#include <string_view>

namespace tdscope::bench {

/// A stand-in for ssh over a link of 50 ms round trip and 20 Mbit/s each way. The benchmark program becomes one when it
/// is started with this option, the path of a file, and ssh's arguments.
inline constexpr std::string_view kSlowLinkOption = "--slow-link=";
inline constexpr double kRoundTripSeconds = 0.05;

/// Runs `command` in a shell, and relays both its streams. `tally` is kept at the number of bytes relayed so far.
void relayThroughSlowLink(const std::string& command, const std::string& tally);

}  // namespace tdscope::bench
