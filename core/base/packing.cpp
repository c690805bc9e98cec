#include "core/base/packing.h"

#include "core/base/error.h"

namespace tdscope {

void Unpacker::refuse() { throw Error(ErrorKind::Format, "a scan's stored result is not of the expected form"); }

}  // namespace tdscope
