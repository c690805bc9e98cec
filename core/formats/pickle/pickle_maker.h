#pragma once
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// Makes the few pickles that another program's format insists on. Each call adds one object, or a part of one.
class PickleMaker {
 public:
  PickleMaker();

  PickleMaker& value(const Json& json);
  /// A NumPy array. Its dtype is one that NumPy has.
  PickleMaker& array(const Tensor& values);
  /// A NumPy array of that many objects, which `addItems` adds.
  PickleMaker& objects(const Shape& shape, FunctionRef<void()> addItems);
  /// An object of a class, whose attributes `addState` adds: each name, and then its value.
  PickleMaker& instance(std::string_view module, std::string_view name, FunctionRef<void()> addState);

  /// The bytes, which are read from the arrays when they are.
  [[nodiscard]] Tensor finish();

 private:
  void addName(std::string_view module, std::string_view name);
  void startArray(const Shape& shape, const std::string& code);
  void flush();

  std::string m_pending;
  std::vector<Tensor> m_pieces;
};

}  // namespace tdscope
