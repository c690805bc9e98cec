#include <atomic>
#include <map>

#include "core/device/borrowed_source.h"
#include "core/device/device_family.h"
#include "core/device/opencl_context.h"
#include "core/tensor/reading/blocks.h"

namespace tdscope {
namespace {

using ClBuffer = OpenClContext::Buffer;

/// A device limits the size of one buffer, so a leaf is cut into pieces of this many bytes.
std::int64_t pieceBytes(const OpenClContext& context) {
  return std::min(kGiB, context.largestBufferBytes()) / pageBytes() * pageBytes();
}

/// Calls `visit(piece, bytes within the piece, bytes before it in the range)`.
template <typename Visit>
void forEachPiece(Range bytes, std::int64_t pieceSize, const Visit& visit) {
  for (std::int64_t piece = bytes.begin / pieceSize; piece * pieceSize < bytes.end; ++piece) {
    const Range part = bytes.clippedTo(Range{0, pieceSize}.shifted(piece * pieceSize));
    visit(static_cast<std::size_t>(piece), part.shifted(-piece * pieceSize),
          static_cast<std::size_t>(part.begin - bytes.begin));
  }
}

class PiecesLease : public Lease {
 public:
  /// The source starts `lead` bytes into the first piece.
  PiecesLease(const OpenClContext& context, std::int64_t lead) : m_context(context), m_lead(lead) {}

  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    forEachPiece(Range{0, std::ssize(out)}.shifted(byteOffset + m_lead), pieceBytes(m_context),
                 [&](std::size_t number, Range bytes, std::size_t done) {
                   m_context.read(piece(number), bytes.begin,
                                  out.subspan(done, static_cast<std::size_t>(bytes.size())));
                 });
  }
  const void* observedAddress() override { return m_context.addressSeenByKernel(piece(0)) + m_lead; }
  bool heldByDevice() override { return OpenClContext::ownsMemory(piece(0)); }

 protected:
  virtual const ClBuffer& piece(std::size_t number) = 0;

  const OpenClContext& m_context;
  std::int64_t m_lead;
};

/// Buffers over the mapping. They live as long as a lease does, since the mapping itself is only leased.
class InPlaceSource final : public BorrowedSource {
 public:
  InPlaceSource(SourcePtr mapped, const OpenClContext& context, std::string device)
      : BorrowedSource(std::move(mapped)), m_context(context), m_device(std::move(device)) {}

  [[nodiscard]] Storage storage() const override {
    Storage storage = host()->storage();
    storage.device = m_device;
    return storage;
  }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override {
    return std::make_unique<InPlaceLease>(m_context, host()->lease(), byteSize());
  }

 private:
  class InPlaceLease final : public PiecesLease {
   public:
    // Drivers share memory only from the start of a page.
    InPlaceLease(const OpenClContext& context, std::unique_ptr<Lease> host, std::int64_t byteSize)
        : PiecesLease(context, reinterpret_cast<std::intptr_t>(host->address()) % pageBytes()),
          m_host(std::move(host)),
          m_byteSize(byteSize) {}

    Ranges dataRanges(Range bytes) override { return m_host->dataRanges(bytes); }
    void verify() override { m_host->verify(); }
    void doneWith(Range bytes) override { m_host->doneWith(bytes); }

   private:
    const ClBuffer& piece(std::size_t number) override {
      ClBuffer& buffer = m_pieces[number];
      const std::int64_t begin = static_cast<std::int64_t>(number) * pieceBytes(m_context) - m_lead;
      if (!buffer)
        buffer = m_context.wrap(m_host->address() + begin, std::min(pieceBytes(m_context), m_byteSize - begin));
      return buffer;
    }

    std::unique_ptr<Lease> m_host;
    std::int64_t m_byteSize;
    std::map<std::size_t, ClBuffer> m_pieces;
  };

  const OpenClContext& m_context;
  std::string m_device;
};

/// OpenCL cannot say how much of a device is free, so our own uploads, to any device, are counted against its size.
std::atomic<std::int64_t> uploadedBytes{0};

class UploadedSource final : public Source {
 public:
  UploadedSource(const Tensor& values, const OpenClContext& context, std::string device, const Job& job)
      : Source(values.byteSize()), m_context(context), m_device(std::move(device)) {
    const std::int64_t pieceSize = pieceBytes(context);
    forEachPiece({0, byteSize()}, pieceSize,
                 [&](std::size_t, Range bytes, std::size_t) { m_pieces.push_back(context.allocate(bytes.size())); });
    const std::int64_t itemSize = itemBytes(values.dtype());
    BlockReader(values).forEach(job, [&](std::size_t /*part*/, const Block& block) {
      const Range span{block.positions.begin * itemSize, block.positions.end * itemSize};
      forEachPiece(span, pieceSize, [&](std::size_t number, Range bytes, std::size_t done) {
        if (block.isHole()) return context.clear(m_pieces[number], bytes);
        context.write(m_pieces[number], bytes.begin, {block.data[0] + done, static_cast<std::size_t>(bytes.size())});
      });
    });
    uploadedBytes += byteSize();
  }
  ~UploadedSource() override { uploadedBytes -= byteSize(); }

  [[nodiscard]] Storage storage() const override {
    return {.kind = StorageKind::Device, .device = m_device, .note = "uploaded to " + m_device};
  }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<UploadedLease>(*this); }

 private:
  class UploadedLease final : public PiecesLease {
   public:
    explicit UploadedLease(const UploadedSource& source) : PiecesLease(source.m_context, 0), m_source(source) {}

   private:
    const ClBuffer& piece(std::size_t number) override { return m_source.m_pieces[number]; }
    const UploadedSource& m_source;
  };

  const OpenClContext& m_context;
  std::string m_device;
  std::vector<ClBuffer> m_pieces;
};

class OpenClDevice final : public LeafDevice {
 public:
  explicit OpenClDevice(std::size_t ordinal)
      : m_context(OpenClContext::of(ordinal)), m_name("opencl:" + std::to_string(ordinal)) {}

  [[nodiscard]] std::string name() const override { return m_name; }
  [[nodiscard]] std::string place() const override { return "memory on " + m_name; }
  [[nodiscard]] Headroom headroom() const override {
    const Headroom device{m_context.memoryBytes() - uploadedBytes, "the memory of " + m_name};
    const Headroom host = memoryHeadroom();
    return m_context.sharesHostMemory() && host.bytes < device.bytes ? host : device;
  }

  [[nodiscard]] Prediction predictLeaf(const Tensor& leaf, DType dtype) const override {
    if (staysInPlace(leaf, dtype))
      return {StorageKind::Mapped, 0, "stays mapped: the device shares host memory and reads the mapping in place"};
    if (isHere(leaf, dtype)) return {StorageKind::Device, 0, "unchanged: already on " + m_name};
    const char* cause =
        m_context.sharesHostMemory() ? "the leaf has no mapping to share" : "the device has memory of its own";
    return {StorageKind::Device, castByteSize(leaf, dtype), copyReason("uploaded", leaf, dtype, cause)};
  }

 private:
  [[nodiscard]] bool staysInPlace(const Tensor& leaf, DType dtype) const {
    return m_context.sharesHostMemory() && leaf.dtype() == dtype && leaf.isMapped();
  }
  [[nodiscard]] bool isHere(const Tensor& leaf, DType dtype) const {
    return leaf.dtype() == dtype && leaf.storage().device == m_name;
  }

  [[nodiscard]] Tensor receiveLeaf(const Tensor& leaf, const Tensor& values, const Job& job) const override {
    const DType dtype = values.dtype();
    if (isHere(leaf, dtype)) return leaf;
    if (staysInPlace(leaf, dtype))
      return {std::make_shared<InPlaceSource>(values.source(), m_context, m_name), dtype, values.layout()};
    return {std::make_shared<UploadedSource>(values, m_context, m_name, job), dtype, leaf.shape()};
  }

  const OpenClContext& m_context;
  std::string m_name;
};

DevicePtr openOpenCl(std::string_view argument) {
  return std::make_unique<OpenClDevice>(parseOrdinal("opencl", argument, OpenClContext::deviceNames().size()));
}

}  // namespace

const DeviceFamily kOpenClFamily{"opencl", "N", "stays mapped where it shares host memory, else an upload", openOpenCl,
                                 OpenClContext::deviceNames};

}  // namespace tdscope
