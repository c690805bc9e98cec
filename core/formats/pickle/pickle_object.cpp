#include <array>

#include "core/base/error.h"
#include "core/formats/pickle/pickle.h"

namespace tdscope {

std::string_view PickleObject::calledName() const {
  return kind == Kind::Call && callee->kind == Kind::Name ? callee->text : std::string_view();
}

std::size_t PickleObject::count() const { return (kind == Kind::Call ? arguments : this)->items.size(); }

const PickleObject& PickleObject::at(std::size_t position) const {
  if (position >= count()) throw Error(ErrorKind::Format, "a pickled " + className() + " has too few parts");
  return *(kind == Kind::Call ? arguments : this)->items[position];
}

const PickleObject* PickleObject::find(std::string_view key) const {
  for (const auto& [name, value] : entries) {
    if (name->kind == Kind::Text && name->text == key) return value;
  }
  return nullptr;
}

std::int64_t PickleObject::toInteger() const {
  if (kind != Kind::Int)
    throw Error(ErrorKind::Format, "the pickle has a " + className() + " where a whole number belongs");
  return integer;
}

bool PickleObject::marksTensorData() const {
  if (kind != Kind::Name) return kind == Kind::PersistentId;
  return text == "numpy.ndarray" || text.ends_with(".numeric._frombuffer") || text == "torch.storage._load_from_bytes";
}

bool PickleObject::isMadeByHelper() const {
  const std::string_view called = calledName();
  // Cython's classes have a function each.
  const bool isHelper = called.ends_with("._reconstructor") || called.ends_with(".__newobj__") ||
                        called.find(".__pyx_unpickle_") != std::string_view::npos;
  return isHelper && count() > 0 && at(0).kind == Kind::Name;
}

std::string PickleObject::className() const {
  constexpr std::array kNames{"None", "bool",  "int",  "long int", "float",  "str",      "bytes",
                              "list", "tuple", "dict", "class",    "object", "reference"};
  constexpr std::size_t kLongestName = 200;
  if (isMadeByHelper()) return at(0).text.substr(0, kLongestName);
  return calledName().empty() ? kNames[static_cast<std::size_t>(kind)]
                              : std::string(calledName().substr(0, kLongestName));
}

}  // namespace tdscope
