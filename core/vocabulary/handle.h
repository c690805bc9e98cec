#pragma once
#include <any>
#include <cstdint>
#include <memory>

#include "core/base/error.h"
#include "core/serial/encoding.h"

namespace tdscope {

/// Names something that a service holds for its client, such as an open dataset. The service lets go of it once the
/// last copy of the handle is gone. Only the id travels between processes. A cheap value, safe on any thread.
class Handle {
 public:
  /// Names nothing.
  Handle() = default;
  /// Gives `value` an id that is new in this process.
  template <typename T>
  explicit Handle(std::shared_ptr<const T> value) : Handle(nextId(), std::move(value)) {}
  /// For an id that another process gave. `value` releases it when destroyed.
  template <typename T>
  Handle(std::uint64_t id, std::shared_ptr<const T> value)
      : m_id(id), m_held(std::make_shared<const std::any>(std::move(value))) {}

  /// 0 if it names nothing.
  [[nodiscard]] std::uint64_t id() const { return m_id; }
  /// For the service. Throws Error unless it holds a T.
  template <typename T>
  [[nodiscard]] const T& held() const {
    if (const auto* value = std::any_cast<std::shared_ptr<const T>>(m_held.get())) return **value;
    throw notHeld();
  }
  /// What a service says of a handle that it did not give out.
  [[nodiscard]] static Error notHeld();

 private:
  [[nodiscard]] static std::uint64_t nextId();

  std::uint64_t m_id = 0;
  std::shared_ptr<const std::any> m_held;
};

/// One end's account of the handles that cross a connection.
class HandleTable {
 public:
  virtual ~HandleTable() = default;

  // Neither is called for a handle that names nothing. Both throw Error for one that is not of this connection.
  virtual void noteSent(const Handle& handle) = 0;
  [[nodiscard]] virtual Handle received(std::uint64_t id) = 0;
};

template <>
struct Encoding<Handle> {
  static void write(ArchiveWriter& writer, const Handle& handle);
  static void read(ArchiveReader& reader, Handle& handle);
};

}  // namespace tdscope
