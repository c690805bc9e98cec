#include "app/python/native/conversions.h"

namespace tdscope::python {
namespace {

nb::object made(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

}  // namespace

std::string bytesOfText(nb::handle text) {
  const auto bytes = nb::borrow<nb::bytes>(made(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
  return {bytes.c_str(), bytes.size()};
}

nb::object textOfBytes(std::string_view bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "surrogateescape"));
}

Json jsonOfObject(nb::handle object) {
  if (object.is_none()) return {};
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
  if (nb::isinstance<nb::str>(object)) return bytesOfText(object);
  if (nb::isinstance<nb::int_>(object)) {
    std::int64_t small = 0;
    return nb::try_cast(object, small) ? Json(small) : Json::LongInteger{bytesOfText(nb::str(object))};
  }
  if (nb::isinstance<nb::dict>(object)) {
    Json::Object members;
    for (const auto [name, member] : nb::borrow<nb::dict>(object))
      members.emplace_back(bytesOfText(name), jsonOfObject(member));
    return members;
  }
  Json::Array items;
  for (const nb::handle item : object) items.push_back(jsonOfObject(item));
  return items;
}

nb::object objectOfJson(const Json& json) {
  if (json.isNull()) return nb::none();
  if (const auto* truth = json.as<bool>()) return nb::bool_(*truth);
  if (const auto* integer = json.as<std::int64_t>()) return nb::int_(*integer);
  if (const auto* real = json.as<double>()) return nb::float_(*real);
  if (const auto* text = json.as<std::string>()) return made(textOfBytes(*text).release().ptr());
  if (const auto* items = json.as<Json::Array>()) {
    nb::list list;
    for (const Json& item : *items) list.append(objectOfJson(item));
    return list;
  }
  if (const auto* members = json.as<Json::Object>()) {
    nb::dict dict;
    for (const auto& [name, member] : *members) dict[made(textOfBytes(name).release().ptr())] = objectOfJson(member);
    return dict;
  }
  return made(PyLong_FromString(json.dump().c_str(), nullptr, 10));  // an integer past int64
}

}  // namespace tdscope::python
