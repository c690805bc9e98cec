#pragma once
#include "core/remote/wire/channel.h"
#include "core/service/service.h"

namespace tdscope {

/// Answers the requests that come over `channel`, several at once, until the client finishes or goes. It then stops
/// what is running, waits for that, and releases all that the client held. Throws Error if the client sends nonsense.
void serve(Service& service, Channel& channel);

}  // namespace tdscope
