#include "core/remote/wire/protocol.h"

#include <new>

namespace tdscope {

SentFailure SentFailure::ofCurrentException() {
  try {
    throw;
  } catch (const Error& error) {
    return {Type::Error, error.kind(), error.cause(), error.file(), error.key()};
  } catch (const Cancelled&) {
    return {Type::Cancelled};
  } catch (const std::bad_alloc&) {
    return {Type::OutOfMemory};
  } catch (const std::exception& error) {
    return {.cause = error.what()};
  }
}

void SentFailure::rethrow() const {
  if (type == Type::Cancelled) throw Cancelled();
  if (type == Type::OutOfMemory) throw std::bad_alloc();
  throw Error(kind, cause, file, key);
}

}  // namespace tdscope
