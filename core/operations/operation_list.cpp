#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/operations/operation.h"

namespace tdscope {

extern const OperationInfo kLsOperation, kShowOperation, kStatsOperation, kExportOperation, kLikeOperation,
    kDevicesOperation, kToOperation, kConvertOperation, kCheckOperation, kFindOperation, kTopOperation,
    kTokensOperation, kDiffOperation, kSeriesOperation, kEpisodesOperation, kSaveEpisodesOperation,
    kExportMarksOperation, kImportMarksOperation, kWatchOperation, kReportOperation, kPrepareOperation, kCacheOperation,
    kSampleOperation, kBenchOperation, kServeOperation, kShardOperation;

std::span<const OperationInfo* const> operations() {
  static const std::array kAll{
      &kLsOperation,           &kShowOperation,        &kStatsOperation,       &kExportOperation, &kLikeOperation,
      &kDevicesOperation,      &kToOperation,          &kConvertOperation,     &kCheckOperation,  &kFindOperation,
      &kTopOperation,          &kTokensOperation,      &kDiffOperation,        &kSeriesOperation, &kEpisodesOperation,
      &kSaveEpisodesOperation, &kExportMarksOperation, &kImportMarksOperation, &kWatchOperation,  &kReportOperation,
      &kPrepareOperation,      &kCacheOperation,       &kSampleOperation,      &kBenchOperation,  &kServeOperation,
      &kShardOperation};
  return kAll;
}

const OperationInfo& operationNamed(std::string_view name) {
  const auto found = std::ranges::find(operations(), name, &OperationInfo::name);
  if (found == operations().end()) throw std::out_of_range("there is no operation " + std::string(name));
  return **found;
}

}  // namespace tdscope
