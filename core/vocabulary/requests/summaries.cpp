#include "core/vocabulary/requests/summaries.h"

namespace tdscope {

bool ChannelsRequest::isValid() const { return axis < kMaxRank; }

bool DistributionRequest::isValid() const { return mostBins >= 1 && mostBins <= kMaxHistogramBins; }

bool LeafScanRequest::isValid() const { return mostBins <= kMaxHistogramBins; }

}  // namespace tdscope
