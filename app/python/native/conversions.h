#pragma once
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <string>

#include "core/serial/json.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope::python {

namespace nb = nanobind;

// Keys and paths are bytes. Those that are not UTF-8 cross as Python spells them in file names.
[[nodiscard]] std::string bytesOfText(nb::handle text);
[[nodiscard]] nb::object textOfBytes(std::string_view bytes);

/// Of None, numbers, strings, lists, tuples and dicts. Throws a TypeError for anything else.
[[nodiscard]] Json jsonOfObject(nb::handle object);
[[nodiscard]] nb::object objectOfJson(const Json& json);

[[nodiscard]] nb::object tupleOf(const Shape& shape);
/// A list with an instance of the dataclass `kind` for each row of the columns, whose attributes are set directly. That
/// is several times as quick as calling a frozen one's `__init__`.
[[nodiscard]] nb::list recordsOf(nb::handle kind, const nb::dict& columns);
[[nodiscard]] inline Shape shapeOf(const std::vector<std::int64_t>& sizes) { return {sizes.begin(), sizes.end()}; }

}  // namespace tdscope::python

// NOLINTBEGIN(readability-identifier-naming): nanobind's names
namespace nanobind::detail {

template <>
struct type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str"))

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      value = tdscope::python::bytesOfText(source);
      return true;
    } catch (const python_error&) {
      return false;
    }
  }
  static handle from_cpp(const std::string& bytes, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return tdscope::python::textOfBytes(bytes).release();
  }
};

template <>
struct type_caster<tdscope::Json> {
  NB_TYPE_CASTER(tdscope::Json, const_name("object"))

  static handle from_cpp(const tdscope::Json& json, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      return tdscope::python::objectOfJson(json).release();
    } catch (python_error& error) {
      error.restore();
      return {};
    }
  }
};

}  // namespace nanobind::detail
// NOLINTEND(readability-identifier-naming)
