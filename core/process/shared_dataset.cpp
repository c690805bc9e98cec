#include <map>

#include "core/base/error.h"
#include "core/formats/metadata.h"
#include "core/platform/files.h"
#include "core/process/shared_snapshot.h"
#include "core/tensor/sources/mapped_file.h"

namespace tdscope {
namespace {

/// A file that stays readable whatever its owner does next.
struct KeptFile {
  File file;
  std::shared_ptr<MappedFile> mapped;

  explicit KeptFile(File opened)
      : file(std::move(opened)),
        mapped(std::make_shared<MappedFile>(platform::pathOfDescriptor(file.descriptor()), file.status())) {}
};

/// Bytes that are read from a kept file, and described as their owner holds them.
class SharedSource final : public Source {
 public:
  SharedSource(std::shared_ptr<const KeptFile> file, Range bytes, Storage original)
      : Source(bytes.size()),
        m_file(std::move(file)),
        m_bytes(m_file->mapped->region(bytes.begin, bytes.size())),
        m_original(std::move(original)) {}

  [[nodiscard]] Storage storage() const override { return m_original; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return m_bytes->lease(); }
  [[nodiscard]] std::optional<FileRegion> fileRegion() const override { return m_bytes->fileRegion(); }
  [[nodiscard]] std::optional<Observation> observedByOwner() const override {
    return Observation{m_original.kind, "as the kernel listed it in the process that holds it"};
  }

 private:
  std::shared_ptr<const KeptFile> m_file;
  SourcePtr m_bytes;
  Storage m_original;
};

class ManifestReader {
 public:
  ManifestReader(const SnapshotManifest& manifest, File snapshot, const Handle& owner)
      : m_manifest(manifest), m_snapshot(std::make_shared<KeptFile>(std::move(snapshot))), m_gpus(owner) {
    for (const SnapshotSlot& slot : manifest.toFill) m_slotOffsets.emplace(slot.entry, slot.byteOffset);
  }

  /// The next entry, with all that is below it.
  [[nodiscard]] Entry take(std::size_t depth) {
    checkNesting(depth);
    const std::size_t place = m_next++;
    if (place >= std::min({m_manifest.tree.entries.size(), m_manifest.traced.size(), m_manifest.onGpu.size()}))
      throw Error(ErrorKind::Format, "lists fewer entries than its dicts have");
    const HeldEntry& entry = m_manifest.tree.entries[place];
    if (entry.kind == NodeKind::Dict || entry.kind == NodeKind::Stack) return {entry.name, takeDict(entry, depth)};
    if (entry.kind == NodeKind::Value) return {entry.name, Value(entry.content, entry.role)};
    if (entry.kind != NodeKind::Tensor && entry.kind != NodeKind::Jagged) {
      const auto* description = entry.content.as<std::string>();
      return {entry.name, Opaque{description != nullptr ? *description : "", entry.role}};
    }
    return {entry.name, readOrDamaged(m_manifest.tree.name, [&]() -> Node {
              const Tensor values = valuesAt(place);
              if (entry.kind == NodeKind::Tensor) return values;
              return Jagged(values, entry.componentRank, entry.componentSizes);
            })};
  }

 private:
  [[nodiscard]] TensorDict takeDict(const HeldEntry& entry, std::size_t depth) {
    DictTraits traits = entry.traits;
    traits.stackDim.reset();
    TensorDict dict(traits);
    std::vector<Node> members;
    for (std::int64_t i = 0; i < entry.childCount; ++i) {
      Entry child = take(depth + 1);
      if (entry.traits.stackDim) {
        members.push_back(std::move(child.node));
      } else {
        dict.adopt(child.name, std::move(child.node));
      }
    }
    if (members.empty()) return dict;
    return stackOfSoundMembers(std::move(members), static_cast<std::int64_t>(*entry.traits.stackDim), {});
  }

  [[nodiscard]] Tensor valuesAt(std::size_t place) {
    const HeldEntry& entry = m_manifest.tree.entries[place];
    const auto& [location, path, inode] = m_manifest.traced[place];
    const Shape& shape = entry.tensor.shape;
    const std::int64_t byteSize = checkedByteSize(shape, itemBytes(entry.dtype));
    const Storage original{.kind = location.storage, .device = entry.tensor.device, .note = location.reason};
    if (const auto slot = m_slotOffsets.find(place); slot != m_slotOffsets.end())
      return {std::make_shared<SharedSource>(m_snapshot, Range{0, byteSize}.shifted(slot->second), original),
              entry.dtype, shape};
    if (const auto& share = m_manifest.onGpu[place]) return m_gpus.open(entry.tensor, entry.dtype, *share, original);
    if (path.empty()) return {absentSource(byteSize, original), entry.dtype, shape};

    Layout layout = layoutOf(entry.tensor);
    const Range bounds = layout.bounds(itemBytes(entry.dtype));
    const Range bytes = bounds.shifted(location.fileByteOffset);
    layout.byteOffset = -bounds.begin;
    if (!location.file.empty()) return {namedFile(path)->region(bytes.begin, bytes.size()), entry.dtype, layout};
    return {std::make_shared<SharedSource>(unnamedFile(path, inode), bytes, original), entry.dtype, layout};
  }

  [[nodiscard]] std::shared_ptr<MappedFile> namedFile(const std::string& path) {
    std::shared_ptr<MappedFile>& known = m_named[path];
    if (!known) known = std::make_shared<MappedFile>(path, File::openToRead(path).status());
    return known;
  }

  [[nodiscard]] std::shared_ptr<const KeptFile> unnamedFile(const std::string& path, std::uint64_t inode) {
    std::shared_ptr<const KeptFile>& known = m_unnamed[path];
    if (!known) known = std::make_shared<KeptFile>(File::openToRead(path));
    // Its path is a descriptor's number, which the owner may have used again.
    if (known->mapped->status().identity.inode != inode)
      throw Error(ErrorKind::Io, "was closed by the process that held it", path);
    return known;
  }

  const SnapshotManifest& m_manifest;
  std::shared_ptr<const KeptFile> m_snapshot;
  GpuImporter m_gpus;
  std::map<std::size_t, std::int64_t> m_slotOffsets;
  std::map<std::string, std::shared_ptr<MappedFile>> m_named;
  std::map<std::string, std::shared_ptr<const KeptFile>> m_unnamed;
  std::size_t m_next = 0;
};

}  // namespace

Dataset sharedDataset(const SnapshotManifest& manifest, File snapshot, const Handle& owner) {
  Dataset dataset{.name = manifest.tree.name,
                  .format = "object in a running program",
                  .root = ManifestReader(manifest, std::move(snapshot), owner).take(0).node,
                  .rows = manifest.rows,
                  .originPath = manifest.tree.folder};
  if (dataset.root.as<TensorDict>() == nullptr) throw Error(ErrorKind::Format, "does not start with a dict");
  return dataset;
}

}  // namespace tdscope
