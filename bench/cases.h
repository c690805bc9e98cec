#pragma once

namespace tdscope::bench {

void registerReadingCases();
void registerActionCases();

}  // namespace tdscope::bench
