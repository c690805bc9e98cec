#include "core/vocabulary/requests/histogram.h"

namespace tdscope {

bool HistogramAnswer::isValid() const { return quantiles.empty() || quantiles.size() == kShownQuantiles.size(); }

bool HistogramRequest::isValid() const { return mostBins >= 1 && mostBins <= kMaxHistogramBins; }

}  // namespace tdscope
