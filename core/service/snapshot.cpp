#include "core/service/snapshot.h"

#include "core/base/error.h"

namespace tdscope {

const Handle& Snapshot::handleBeside(const Snapshot& asked) const {
  if (m_service == asked.m_service) return m_handle;
  if (sharesMachineWith(asked)) throw Error(ErrorKind::Disconnected, "the connection was lost");
  const auto placeOf = [](const Snapshot& dataset) {
    return dataset.isRemote() ? dataset.service()->remote()->host.label() : "this machine";
  };
  throw Error(ErrorKind::Refused,
              "values are compared where they are, but " + asked.name + " is on " + placeOf(asked) + " and " + name +
                  " is on " + placeOf(*this) +
                  ". Bring one, or a slice of it, to the other: 'tdscope-cli convert HOST:PATH DEST --download' and "
                  "Save a copy fetch it to this machine");
}

}  // namespace tdscope
