#include "app/python/native/conversions.h"

#include <unordered_map>

namespace tdscope::python {
namespace {

nb::object made(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

/// Python's collector would go through all objects again and again while many are made, none of which is garbage.
class CollectorPause {
 public:
  CollectorPause() = default;
  CollectorPause(const CollectorPause&) = delete;
  CollectorPause& operator=(const CollectorPause&) = delete;
  ~CollectorPause() {
    if (m_wasOn) PyGC_Enable();
  }

 private:
  bool m_wasOn = PyGC_Disable() != 0;
};

class JsonConverter {
 public:
  nb::object convert(const Json& json) {
    if (json.isNull()) return nb::none();
    if (const auto* truth = json.as<bool>()) return nb::bool_(*truth);
    if (const auto* integer = json.as<std::int64_t>()) return nb::int_(*integer);
    if (const auto* real = json.as<double>()) return nb::float_(*real);
    if (const auto* text = json.as<std::string>()) return made(textOfBytes(*text).release().ptr());
    if (const auto* items = json.as<Json::Array>()) {
      nb::object list = made(PyList_New(std::ssize(*items)));
      for (Py_ssize_t i = 0; const Json& item : *items) PyList_SetItem(list.ptr(), i++, convert(item).release().ptr());
      return list;
    }
    if (const auto* members = json.as<Json::Object>()) {
      nb::dict dict;
      for (const auto& [name, member] : *members) dict[nameOf(name)] = convert(member);
      return dict;
    }
    return made(PyLong_FromString(json.dump().c_str(), nullptr, 10));  // an integer past int64
  }

 private:
  /// The items of a list have the same few.
  nb::handle nameOf(std::string_view name) {
    nb::object& known = m_names[name];
    if (!known) known = made(textOfBytes(name).release().ptr());
    return known;
  }

  std::unordered_map<std::string_view, nb::object> m_names;
};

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
  const CollectorPause pause;
  return JsonConverter().convert(json);
}

nb::object tupleOf(const Shape& shape) {
  nb::object sizes = made(PyTuple_New(std::ssize(shape)));
  for (Py_ssize_t i = 0; const std::int64_t size : shape)
    PyTuple_SetItem(sizes.ptr(), i++, nb::int_(size).release().ptr());
  return sizes;
}

nb::list recordsOf(nb::handle kind, const nb::dict& columns) {
  std::vector<std::pair<nb::handle, nb::list>> lists;
  for (const auto [name, column] : columns) lists.emplace_back(name, nb::cast<nb::list>(column));
  const CollectorPause pause;
  nb::list records;
  for (std::size_t row = 0, count = lists.at(0).second.size(); row < count; ++row) {
    const nb::object record = made(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(kind.ptr()), 0));
    for (const auto& [name, column] : lists) {
      PyObject* value = PyList_GetItem(column.ptr(), static_cast<Py_ssize_t>(row));
      if (value == nullptr || PyObject_GenericSetAttr(record.ptr(), name.ptr(), value) != 0) throw nb::python_error();
    }
    records.append(record);
  }
  return records;
}

}  // namespace tdscope::python
