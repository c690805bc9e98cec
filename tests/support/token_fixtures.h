#pragma once
#include "tests/support/step_fixtures.h"

namespace tdscope::test {

/// Byte-level. 4 and 5 are the two bytes of "ö".
inline constexpr std::string_view kSmallTokenizer = R"({
  "added_tokens": [{"id": 0, "content": "<pad>", "special": true}],
  "decoder": {"type": "ByteLevel"},
  "model": {"vocab": {"<b>": 1, "ĠK": 3, "Ã": 4, "¶": 5, "ln": 6, "Ċ": 7, "=1": 2}}})";

/// Three rows of six tokens, of which the last three are the response. Row 1 reads "<pad><b> Köln", and the ratio of
/// its "ln" is 55.
inline TensorDict rollouts() {
  return {{3},
          {{"input_ids", digitsOf("136722013456129300", DType::Int64, Shape{3, 6})},
           {"attention_mask", digitsOf("111111011111111100", DType::Bool, Shape{3, 6})},
           {"ratio", tensorOf<float>({1, 2, 1, 1, 1, 55, 3, 1, 1}, DType::Float32, Shape{3, 3})},
           {"reward", counting({3}, DType::Float32)},
           {"prompt", Value(Json::Array{"=SUM(A1)", "the tide,\n\"high\"", "a tide and a tide"}, DataRole::PerRow)}}};
}

}  // namespace tdscope::test
