#include "core/vocabulary/requests/pictures.h"

#include "core/vocabulary/validation.h"

namespace tdscope {

bool PictureRequest::isValid() const {
  return aspect > 0.01 && aspect < 100 && allWithin(1, 4 * kUsualPictureSide, {mostSide});
}

}  // namespace tdscope
