#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace tdscope::test {

// What each end of a connection makes of the other's bytes, as members of a Parser.

/// A stream of frames.
int parseFrames(std::string_view bytes);
[[nodiscard]] std::vector<std::string> frameSeeds();

/// The number of a kind of request, and then its answer, which is used as a front end would use it.
int parseAnswer(std::string_view bytes);
[[nodiscard]] std::vector<std::string> answerSeeds();

/// The same with a request. One that only looks is also answered, about a small dataset.
int parseRequest(std::string_view bytes);
[[nodiscard]] std::vector<std::string> requestSeeds();

}  // namespace tdscope::test
