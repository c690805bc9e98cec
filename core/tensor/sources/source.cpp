#include "core/tensor/sources/source.h"

#include <cstring>
#include <utility>

#include "core/base/error.h"

namespace tdscope {
namespace {

class AbsentSource final : public Source {
 public:
  AbsentSource(std::int64_t byteSize, Storage storage) : Source(byteSize), m_storage(std::move(storage)) {}
  [[nodiscard]] Storage storage() const override { return m_storage; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override {
    throw Error(ErrorKind::Unavailable, "a tensor on the meta device has a shape and a dtype, but no values");
  }

 private:
  Storage m_storage;
};

std::uint64_t nextSourceId() {
  static std::atomic<std::uint64_t> next{0};
  return next.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace

void AddressLease::read(std::int64_t byteOffset, std::span<std::byte> out) {
  std::memcpy(out.data(), m_address + byteOffset, out.size());
}

Source::Source(std::int64_t byteSize) : m_byteSize(byteSize), m_id(nextSourceId()) {}

void Source::refuseWriting() const {
  throw Error(ErrorKind::Refused, "this tensor is read-only; write into a clone of it");
}

SourcePtr absentSource(std::int64_t byteSize, Storage storage) {
  return std::make_shared<AbsentSource>(byteSize, std::move(storage));
}

}  // namespace tdscope
