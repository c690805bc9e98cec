#include "core/vocabulary/requests/scatter.h"

#include "core/vocabulary/validation.h"

namespace tdscope {

bool ScatterRequest::isValid() const { return allWithin(1, 4096, {width, height}); }

}  // namespace tdscope
