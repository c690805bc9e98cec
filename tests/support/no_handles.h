#pragma once
#include "core/service/wire/archive.h"

namespace tdscope::test {

/// For reading and writing messages outside a connection.
class NoHandles final : public HandleTable {
 public:
  void noteSent(const Handle& /*handle*/) override {}
  Handle received(std::uint64_t /*id*/) override { return {}; }
};

}  // namespace tdscope::test
