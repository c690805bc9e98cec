#include <array>

#include "core/base/error.h"
#include "core/formats/pickle/pickle.h"

namespace tdscope {

std::string_view PickleObject::calledName() const {
  return kind == Kind::Call && callee->kind == Kind::Name ? callee->text : std::string_view();
}

std::size_t PickleObject::count() const { return (kind == Kind::Call ? arguments : this)->items.size(); }

const PickleObject& PickleObject::at(std::size_t place) const {
  if (place >= count()) throw Error(ErrorKind::Format, "a pickled " + className() + " has too few parts");
  return *(kind == Kind::Call ? arguments : this)->items[place];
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

std::string PickleObject::className() const {
  constexpr std::array kNames{"None", "bool",  "int",  "long int", "float",  "str",      "bytes",
                              "list", "tuple", "dict", "class",    "object", "reference"};
  constexpr std::size_t kLongestName = 200;
  // These two make an instance of the class that they are given.
  const bool viaHelper = calledName().ends_with("._reconstructor") || calledName().ends_with(".__newobj__");
  if (viaHelper && count() > 0 && at(0).kind == Kind::Name) return at(0).text.substr(0, kLongestName);
  return calledName().empty() ? kNames[static_cast<std::size_t>(kind)]
                              : std::string(calledName().substr(0, kLongestName));
}

}  // namespace tdscope
