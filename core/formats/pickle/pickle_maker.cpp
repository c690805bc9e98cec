#include "core/formats/pickle/pickle_maker.h"

#include <boost/endian/conversion.hpp>

#include <bit>

#include "core/formats/arrays/element_type.h"
#include "core/io/byte_cursor.h"
#include "core/tensor/sources/derived.h"

// The opcodes are those of protocol 4, which Python's pickletools lists.

namespace tdscope {

PickleMaker::PickleMaker() : m_pending("\x80\x04") {}

PickleMaker& PickleMaker::value(const Json& json) {
  if (const auto* truth = json.as<bool>()) {
    m_pending += *truth ? '\x88' : '\x89';
  } else if (const auto* real = json.as<double>()) {
    appendNumber(m_pending += 'G', boost::endian::native_to_big(std::bit_cast<std::uint64_t>(*real)));
  } else if (const auto* text = json.as<std::string>()) {
    appendNumber(m_pending += '\x8d', std::uint64_t{text->size()});
    m_pending += *text;
  } else if (const auto* items = json.as<Json::Array>()) {
    m_pending += "](";
    for (const Json& item : *items) value(item);
    m_pending += 'e';
  } else if (const auto* members = json.as<Json::Object>()) {
    m_pending += "}(";
    for (const auto& [name, member] : *members) value(name).value(member);
    m_pending += 'u';
  } else {
    m_pending += json.isNull() ? "N" : "I" + json.dump() + "\n";
  }
  return *this;
}

PickleMaker& PickleMaker::array(const Tensor& values) {
  startArray(values.shape(), numpyCode(values.dtype()));
  appendNumber(m_pending += '\x8e', values.byteSize());
  flush();
  const Tensor inOrder = concatenated({values}, values.dtype());
  m_pieces.emplace_back(inOrder.source(), DType::Int8, Shape{values.byteSize()});
  m_pending += "tb";
  return *this;
}

PickleMaker& PickleMaker::objects(const Shape& shape, FunctionRef<void()> addItems) {
  startArray(shape, "|O8");
  m_pending += "](";
  addItems();
  m_pending += "etb";
  return *this;
}

PickleMaker& PickleMaker::instance(std::string_view module, std::string_view name, FunctionRef<void()> addState) {
  addName(module, name);
  m_pending += ")\x81}(";
  addState();
  m_pending += "ub";
  return *this;
}

Tensor PickleMaker::finish() {
  m_pending += '.';
  flush();
  return concatenated(std::move(m_pieces), DType::Int8);
}

void PickleMaker::addName(std::string_view module, std::string_view name) {
  m_pending.append("c").append(module).append("\n").append(name).append("\n");
}

/// As NumPy pickles one, up to its data.
void PickleMaker::startArray(const Shape& shape, const std::string& code) {
  constexpr int kFlagsOfObjects = 63;
  addName("numpy.core.multiarray", "_reconstruct");  // every release has it under this name
  addName("numpy", "ndarray");
  m_pending +=
      "I0\n\x85"
      "C\x01"
      "b\x87R(I1\n(";
  for (const std::int64_t size : shape) value(size);
  m_pending += 't';
  addName("numpy", "dtype");
  value(code.substr(1));
  m_pending += "\x89\x88\x87R(I3\n";
  value(code.substr(0, 1));
  m_pending += "NNNI-1\nI-1\n";
  value(code[1] == 'O' ? kFlagsOfObjects : 0);
  m_pending += "tb\x89";
}

void PickleMaker::flush() {
  m_pieces.push_back(Tensor::copyOf(std::as_bytes(std::span(m_pending)), DType::Int8, {std::ssize(m_pending)}));
  m_pending.clear();
}

}  // namespace tdscope
