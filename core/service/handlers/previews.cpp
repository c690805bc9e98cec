#include "core/service/handlers/previews.h"

#include "core/views/pictures/picture_query.h"
#include "core/views/record_query.h"

namespace tdscope {
namespace {

template <typename Request, typename Query>
std::vector<typename Request::Answer> previewsOf(const Dataset& dataset, const AheadRequest<Request>& request,
                                                 Query query, const Job& job) {
  std::vector<typename Request::Answer> previews;
  for (const Request& row : request.rows) {
    job.checkpoint();
    auto whole = query(dataset, row, job.part(1, static_cast<double>(request.rows.size())));
    previews.push_back(previewOf(whole).value_or(whole));
  }
  return previews;
}

}  // namespace

std::optional<GridAnswer> previewOf(const GridAnswer& answer) {
  constexpr std::int64_t kMostPreviewCells = 4096;
  const ExtremesGrid& grid = answer.grid;
  if (std::ssize(grid.cells) <= 2 * kMostPreviewCells) return std::nullopt;
  // The longer side gives way first, so the few channels of a line plot stay apart.
  std::int64_t down = 1;
  std::int64_t across = 1;
  while (ceilDiv(grid.height, down) * ceilDiv(grid.width, across) > kMostPreviewCells)
    (grid.height / down >= grid.width / across ? down : across) *= 2;
  return GridAnswer{grid.coarsened({0, grid.height}, {0, grid.width}, down, across), answer.firstRow,
                    answer.firstColumn, std::min(answer.fidelity, Fidelity::Coarse)};
}

std::optional<ShadedGrid> previewOf(const ShadedGrid& shaded) {
  std::optional<GridAnswer> coarse = previewOf(shaded.answer);
  if (!coarse) return std::nullopt;
  return ShadedGrid{std::move(*coarse), shaded.range};
}

std::optional<Picture> previewOf(const Picture& picture) {
  constexpr std::size_t kMostExactPixels = std::size_t{100} * 100;
  if (picture.pixels.argb.size() <= kMostExactPixels) return std::nullopt;
  Picture lossy = picture;
  lossy.pixels.isLossy = true;
  return lossy;
}

std::optional<Record> previewOf(const Record& record) {
  Record smaller = record;
  for (RecordField& field : smaller.fields) {
    if (auto lossy = field.picture ? previewOf(*field.picture) : std::nullopt) field.picture = std::move(lossy);
  }
  if (!smaller.isLossy()) return std::nullopt;
  return smaller;
}

std::vector<Picture> picturesAhead(const Dataset& dataset, const AheadRequest<PictureRequest>& request,
                                   const Job& job) {
  return previewsOf(dataset, request, queryPicture, job);
}

std::vector<Record> recordsAhead(const Dataset& dataset, const AheadRequest<RecordRequest>& request, const Job& job) {
  return previewsOf(dataset, request, queryRecord, job);
}

}  // namespace tdscope
