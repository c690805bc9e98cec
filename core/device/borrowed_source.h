#pragma once
#include <utility>

#include "core/tensor/tensor.h"

namespace tdscope {

/// An accelerator's view of bytes that stay in a host source.
class BorrowedSource : public Source {
 public:
  explicit BorrowedSource(SourcePtr host) : Source(host->byteSize()), m_host(std::move(host)) {}
  [[nodiscard]] const SourcePtr& host() const { return m_host; }
  [[nodiscard]] std::optional<FileRegion> fileRegion() const final { return m_host->fileRegion(); }

 private:
  SourcePtr m_host;
};

/// The same view over the host's own source, if the tensor is borrowed; else the tensor itself.
[[nodiscard]] inline Tensor unborrowed(const Tensor& tensor) {
  const auto* borrowed = dynamic_cast<const BorrowedSource*>(tensor.source().get());
  return borrowed != nullptr ? Tensor(borrowed->host(), tensor.dtype(), tensor.layout()) : tensor;
}

}  // namespace tdscope
