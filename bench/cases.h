#pragma once
#include <string>
#include <string_view>

namespace tdscope::bench {

void registerReferenceCases();
void registerReadingCases();
void registerScaleCases();
void registerGrowthCases();
void registerActionCases();
void registerViewCases();
void registerRemoteCases();
/// In place of all the others. Throws Error if the dataset does not open.
void registerDatasetCases(const std::string& path, const std::string& python);

/// The second process of the `distributed` case, which is started with this option and a path.
inline constexpr std::string_view kFillerOption = "--fill=";
void runFiller(const std::string& path);

}  // namespace tdscope::bench
