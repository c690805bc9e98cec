#include "tests/fuzz/wire_parsers.h"

#include <cstring>
#include <numeric>

#include "core/dict/dataset.h"
#include "core/remote/wire/frames.h"
#include "core/serial/archive.h"
#include "core/service/handlers/request_kind.h"
#include "core/vocabulary/requests/actions.h"
#include "core/vocabulary/requests/entries.h"
#include "core/vocabulary/requests/files.h"
#include "core/vocabulary/requests/find.h"
#include "core/vocabulary/requests/grid.h"
#include "core/vocabulary/requests/histogram.h"
#include "core/vocabulary/requests/opening.h"
#include "core/vocabulary/requests/pictures.h"
#include "core/vocabulary/requests/record.h"
#include "core/vocabulary/requests/scatter.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/requests/table.h"

namespace tdscope::test {
namespace {

const Handle& smallDataset() {
  static const Handle handle = [] {
    std::vector<float> values(std::size_t{4} * 12 * 12);
    std::iota(values.begin(), values.end(), 0.0F);
    const Tensor all = Tensor::copyOf(std::as_bytes(std::span(values)), DType::Float32, {4, 12, 12});
    TensorDict dict(DictTraits{{4}});
    dict.set({"x"}, all);
    dict.set({"next", "reward"}, all[{Slice{}, 0, 0}]);
    dict.set({"task"}, Value(Json::parse(R"({"tags": ["a", 1.5, null]})")));
    return Handle(std::make_shared<const Dataset>(Dataset{.name = "small", .root = dict}));
  }();
  return handle;
}

std::vector<std::any> soundRequests() {
  const Selection x{{"x"}};
  const GridRequest grid{x, {0, 4}, {0, 9}, 4, 4, 100, Plane{1, 2, {0, 0, 0}}};
  return {CatalogRequest{.options = {.withContent = true}},
          DescribeRequest{{{"x"}, "1:3"}},
          TableRequest{x, {0, 2}, {1, 3}},
          HeatmapRequest{grid},
          HistogramRequest{x, 8},
          PictureRequest{x},
          RecordRequest{{{"next"}}, 2},
          ScatterRequest{{x, 0}, {x, 1}, {}, 3, 3},
          ChannelsRequest{x, 0},
          FindRequest{"next/reward > 1", 5}};
}

std::string numbered(const std::any& request, Codec RequestKind::*codec, const std::any& value) {
  ArchiveWriter writer;
  const std::size_t number = kindNumberOf(request);
  writer.write(static_cast<std::uint8_t>(number));
  (requestKinds()[number].*codec).write(writer, value);
  return writer.finish();
}

const RequestKind& readKind(ArchiveReader& reader) {
  return requestKinds()[reader.read<std::uint8_t>() % requestKinds().size()];
}

/// Indexes and divides by its members, as the front ends do.
void useAnswer(const std::any& answer) {
  if (const auto* catalog = std::any_cast<Catalog>(&answer)) {
    for (std::size_t place = 0; place < catalog->entries.size(); ++place) {
      (void)catalog->find(catalog->keyOf(place));
      (void)(catalog->shapeText(place) + catalog->totalsOf(place).badge() +
             std::string(catalog->entries[place].typeText()));
    }
  } else if (const auto* subject = std::any_cast<Subject>(&answer)) {
    const RowAxis& rows = subject->rows;
    (void)rows.ring.storedRow(rows.rowAt(rows.positionOf(3)));
    (void)subject->sameRowsOf({});
    if (subject->readable) (void)subject->columnLabel(subject->columnCount() - 1);
  } else if (const auto* shaded = std::any_cast<ShadedGrid>(&answer)) {
    const ExtremesGrid& grid = shaded->answer.grid;
    if (shaded->answer.coversRows({0, 1}) && grid.height > 0)
      (void)grid.at(grid.height - 1, grid.width - 1).hasFinite();
  } else if (const auto* picture = std::any_cast<Picture>(&answer)) {
    (void)picture->placeOf(picture->pixels.width - 1, picture->pixels.height - 1);
  } else if (const auto* page = std::any_cast<TablePage>(&answer)) {
    (void)tabSeparated(*page, true);
  } else if (const auto* found = std::any_cast<FoundRows>(&answer)) {
    (void)found->rows();
  } else if (const auto* opened = std::any_cast<Opened>(&answer)) {
    (void)describeRows(opened->facts.rows, opened->facts.batchSize);
  } else if (const auto* plan = std::any_cast<Plan>(&answer)) {
    (void)plan->summary();
  }
}

}  // namespace

int parseFrames(std::string_view bytes) {
  MessageAssembler assembler(kMiB);
  int messages = 0;
  for (FrameHeader header; bytes.size() >= sizeof header;) {
    std::memcpy(&header, bytes.data(), sizeof header);
    MessageAssembler::check(header);
    if (bytes.size() < sizeof header + header.byteSize) break;
    if (assembler.add(header, bytes.substr(sizeof header, header.byteSize))) ++messages;
    bytes.remove_prefix(sizeof header + header.byteSize);
  }
  return messages;
}

std::vector<std::string> frameSeeds() {
  FramePacker packer;
  return {packer.pack({.id = 1, .kind = MessageKind::Answer, .startsMessage = 1}, std::string(999, 'x')) +
          packer.pack({.id = 2, .kind = MessageKind::Draft, .startsMessage = 1, .endsMessage = 1}, "small") +
          packer.pack({.id = 1, .kind = MessageKind::Answer, .endsMessage = 1}, "rest")};
}

int parseAnswer(std::string_view bytes) {
  ArchiveReader reader(bytes);
  useAnswer(readKind(reader).answer.read(reader));
  return 1;
}

std::vector<std::string> answerSeeds() {
  std::vector<std::string> seeds;
  for (const std::any& request : soundRequests()) {
    std::any answer = LocalService().exchange({smallDataset(), request}, {}, {});
    seeds.push_back(numbered(request, &RequestKind::answer, answer));
    if (auto* picture = std::any_cast<Picture>(&answer)) {
      picture->pixels.isLossy = true;
      seeds.push_back(numbered(request, &RequestKind::answer, answer));
    }
  }
  return seeds;
}

int parseRequest(std::string_view bytes) {
  ArchiveReader reader(bytes);
  const RequestKind& kind = readKind(reader);
  const std::any request = kind.request.read(reader);
  // These look at this machine's files and devices.
  if (kind.isReadOnly && kind.type != typeid(BrowseRequest) && kind.type != typeid(PlanRequest))
    (void)kind.handle({smallDataset(), request}, {}, {});
  return 1;
}

std::vector<std::string> requestSeeds() {
  std::vector<std::string> seeds;
  for (const std::any& request : soundRequests()) seeds.push_back(numbered(request, &RequestKind::request, request));
  return seeds;
}

}  // namespace tdscope::test
