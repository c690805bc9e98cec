#pragma once
#include <type_traits>
#include <utility>

namespace tdscope {

template <typename Signature>
class FunctionRef;

/// A callable for the length of one call: unlike std::function, it owns nothing and never allocates.
template <typename Result, typename... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <typename Callable>
  requires std::is_class_v<Callable> && std::is_invocable_r_v<Result, const Callable&, Arguments...> FunctionRef(
      const Callable& callable)
      : m_callable(&callable), m_call([](const void* held, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(held))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const { return m_call(m_callable, std::forward<Arguments>(arguments)...); }

 private:
  const void* m_callable;
  Result (*m_call)(const void*, Arguments...);
};

}  // namespace tdscope
