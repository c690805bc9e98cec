#include "core/vocabulary/requests/storage.h"

namespace tdscope {

bool StorageRequest::isValid() const { return stretches >= 1 && stretches <= 4096; }

}  // namespace tdscope
