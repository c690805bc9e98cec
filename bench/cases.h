#pragma once

namespace tdscope::bench {

void registerReadingCases();
void registerActionCases();
void registerViewCases();

}  // namespace tdscope::bench
