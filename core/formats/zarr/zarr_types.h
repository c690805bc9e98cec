#pragma once
#include "core/formats/arrays/element_type.h"

namespace tdscope {

// Zarr's data types and fill values. All throw Error.

[[nodiscard]] ElementType zarr2Type(const Json& dtype);
/// Little-endian, since version 3 leaves the byte order to a codec. `configuration` may be null.
[[nodiscard]] ElementType zarr3Type(const std::string& name, const Json* configuration);
void makeBigEndian(ElementType& type);

/// The bytes of a fill value, as that type stores them; empty if it is null or absent.
[[nodiscard]] std::string zarrFill(const Json* value, const ElementType& type);

}  // namespace tdscope
