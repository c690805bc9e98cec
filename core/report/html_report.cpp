#include "core/report/html_report.h"

#include <fmt/format.h>

#include "core/analysis/distribution.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "core/dict/node_text.h"
#include "core/episodes/finder/episode_scan.h"
#include "core/report/figures.h"
#include "core/scan/scans.h"
#include "core/views/pictures/picture_query.h"
#include "core/views/plots/grid_query.h"
#include "core/views/subject.h"
#include "core/vocabulary/results/statistics_text.h"

namespace tdscope {
namespace {

constexpr std::size_t kMostReportedEntries = 2000;
constexpr std::int64_t kFigureCells = 120;

constexpr std::string_view kPageHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1d2330; --paper: #fff; --muted: #636b7a; --line: #e3e6ec; --plot: #1f6fd6;
  --error: #c9252d; --warning: #a85b00 }
@media (prefers-color-scheme: dark) { :root { --ink: #e3e6ec; --paper: #1a1d24; --muted: #9aa3b2; --line: #323743;
  --plot: #6cb2ff; --error: #ff7b80; --warning: #f5b455 } }
body { font: 14px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper); margin: 2em 2.5em }
h1 { margin-bottom: 0 } h2 { font-size: 1.2em; margin: 1.6em 0 .4em } p { margin: .4em 0; overflow-wrap: anywhere }
table { border-collapse: collapse } th { text-align: left; font-weight: 500; position: sticky; top: 0; background: var(--paper) }
th, td { padding: .3em 1.1em .3em 0; border-bottom: 1px solid var(--line); white-space: nowrap }
th, .note { color: var(--muted) } .error { color: var(--error) } .warning { color: var(--warning) }
.number { text-align: right; font-variant-numeric: tabular-nums } .text { white-space: normal; overflow-wrap: anywhere }
svg, img { display: block } svg { fill: var(--plot); width: 160px; height: 36px } svg .error { fill: var(--error); opacity: .6 }
.wide svg { width: 560px; height: 110px } img { height: 64px }
</style>
)";

/// `text` is escaped here.
std::string element(std::string_view tag, std::string_view text, std::string_view style = {}) {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, style.empty() ? "" : fmt::format(" class=\"{}\"", style),
                     htmlEscaped(text));
}

std::string cutNote(std::size_t count, std::string_view what) {
  if (count <= kMostReportedEntries) return {};
  return element("p",
                 fmt::format("These are the first {} of {} {}.", formatCount(kMostReportedEntries),
                             formatCount(static_cast<std::int64_t>(count)), what),
                 "note");
}

std::string problemsSection(const Problems& problems) {
  std::string html = element("h2", "Problems") + element("p", summariseProblems(problems) + ".") + "<table>\n";
  for (const Problem& problem : std::span(problems).first(std::min(problems.size(), kMostReportedEntries))) {
    const std::string_view severity = severityWord(problem.severity);
    html += "<tr>" + element("td", severity, severity) +
            element("td", problem.key.empty() ? "" : formatKey(problem.key)) + element("td", problem.message, "text") +
            "</tr>\n";
  }
  return html + "</table>\n" + cutNote(problems.size(), "problems");
}

void addEpisodeScan(const Scans& scans, std::vector<double>& returns) {
  // An error means that it holds no steps, or else the problems say why they cannot be read.
  scans.catching(
      [](const Error&) {},
      [&](const Scans& own) {
        own.add<Caching::Cached>(FragmentsScan(), [&returns](const EpisodeList& fragments, const Scans& next) {
          const EpisodeList episodes = joinedById(fragments, StepsInput().resolve(next.context()), next.job());
          for (std::size_t i = 0; i < episodes.size(); ++i) returns.push_back(episodes[i].totalReturn);
        });
      });
}

std::string episodesSection(const Dataset& dataset, const std::vector<double>& returns) {
  if (returns.empty()) return {};
  const Tensor column = Tensor::copyOf(std::as_bytes(std::span(returns)), DType::Float64, {std::ssize(returns), 1});
  const ExtremesGrid grid = computeExtremes(column, ceilDiv(column.size(0), 2 * kFigureCells), 1);
  const Extremes all = grid.overall();
  const std::string range = all.hasFinite() ? fmt::format(", with returns from {} to {}", formatBriefly(all.min, 4),
                                                          formatBriefly(all.max, 4))
                                            : "";
  return element("h2", "Episodes") +
         element("p",
                 formatCount(column.size(0), "episode", "episodes") + range +
                     (dataset.rows.order == RingOrder::Known ? ", oldest first." : ", in an order that is guessed.")) +
         "<div class=\"wide\">" + envelopeSvg(grid.cells) + "</div>\n";
}

/// What is read for one row of the table.
struct ReportedEntry {
  Key key;
  std::optional<Subject> subject;  ///< Of a leaf.
  Distribution distribution;
  std::string envelope;  ///< The lowest to the highest value along its rows.
  std::string error;
  std::string envelopeError;
};

bool hasRowsToPlot(const Subject& subject) {
  return subject.kind == NodeKind::Tensor && !subject.shape.empty() && subject.rows.count >= 2;
}

bool hasFrames(const Subject& subject) {
  return hasRowsToPlot(subject) && looksLikePictures(subject.shape, *subject.dtype, subject.featureRank);
}

void addEntryScans(const Scans& scans, ReportedEntry& entry) {
  const Dataset& dataset = scans.context().dataset();
  if (dataset.root.at(entry.key).values() == nullptr) return;
  scans.part(1, 2).catching([&entry](const Error& error) { entry.error = error.what(); },
                            [&](const Scans& own) {
                              if (!entry.subject.emplace(describe(dataset, {entry.key})).readable) return;
                              own.add<Caching::Cached>(
                                  Scan{LeafInput::inAnyOrder(dataset, entry.subject->selection), DistributionOf()},
                                  [&entry](const Distribution& found, const Scans&) { entry.distribution = found; });
                            });
  if (!entry.subject || !entry.subject->readable || !hasRowsToPlot(*entry.subject) || hasFrames(*entry.subject)) return;
  const Subject& subject = *entry.subject;
  scans.part(1, 2).catching(
      [&entry](const Error& error) { entry.envelopeError = error.what(); },
      [&](const Scans& own) {
        addGridScan(own, {subject.selection, {0, subject.rows.count}, {0, subject.columnCount()}, kFigureCells, 1},
                    [&entry](const GridAnswer& found) { entry.envelope = envelopeSvg(found.grid.cells); });
      });
}

std::string framesFigure(const Dataset& dataset, const Subject& subject, const Job& job) {
  constexpr std::int64_t kFrames = 4;
  constexpr std::int64_t kStripPixels = 384;
  const std::int64_t rows = subject.rows.count;
  return pictureImg(queryPicture(dataset,
                                 {.selection = subject.selection,
                                  .frames = {0, rows, ceilDiv(rows, kFrames)},
                                  .aspect = kFrames,
                                  .mostSide = kStripPixels},
                                 job));
}

std::string valueCells(const Dataset& dataset, const ReportedEntry& entry, const Job& job) {
  constexpr std::size_t kBins = 40;
  const std::string figure = hasFrames(*entry.subject) ? framesFigure(dataset, *entry.subject, job) : entry.envelope;
  const Statistics& stats = entry.distribution.statistics;
  std::string html;
  for (const std::string& text : finiteTexts(stats, 4)) html += element("td", text, "number");
  html += element("td", describeNotFinite(stats), stats.nan + stats.inf > 0 ? "number error" : "number note");
  return html + "<td>" + histogramSvg(entry.distribution.histogram.coarsened(kBins)) + "</td><td>" + figure + "</td>";
}

std::string remarkCell(std::string_view text, std::string_view style) {
  return fmt::format(R"(<td colspan="7" class="text {}">{}</td>)", style, htmlEscaped(text));
}

std::string entryRow(const Dataset& dataset, const ReportedEntry& entry, const Job& job) {
  const Key& key = entry.key;
  const Node& node = dataset.root.at(key);
  const Totals totals = totalsOf(node);
  const std::string html =
      fmt::format(R"(<tr><td style="padding-left: {}em">{}</td>)", key.size() - 1, htmlEscaped(key.back())) +
      element("td", typeText(node), "note") + element("td", shapeText(node), "note") +
      element("td", totals.leaves > 0 ? formatBytes(totals.bytes) : "", "number") +
      element("td", totals.badge(), "note");
  if (node.values() == nullptr)
    return html + remarkCell(oneLineText(node), node.as<Damaged>() != nullptr ? "error" : "") + "</tr>\n";
  if (const std::string& error = entry.error.empty() ? entry.envelopeError : entry.error; !error.empty())
    return html + remarkCell(error, "error") + "</tr>\n";
  try {
    return html + (entry.subject->readable ? valueCells(dataset, entry, job) : remarkCell("no values", "note")) +
           "</tr>\n";
  } catch (const Error& error) {
    return html + remarkCell(error.what(), "error") + "</tr>\n";
  }
}

/// `entries` are the first of `count`.
std::string treeSection(const Dataset& dataset, const std::vector<ReportedEntry>& entries, std::size_t count,
                        const Job& job) {
  std::string html = element("h2", "Entries") + cutNote(count, "entries") + "<table>\n<tr>";
  for (const char* title : {"Key", "Type", "Shape"}) html += element("th", title);
  html += element("th", "Size", "number") + element("th", "Storage");
  for (const char* title : {"Min", "Max", "Mean", "Std", "Not finite"}) html += element("th", title, "number");
  html += element("th", "Histogram") + element("th", "Along the rows") + "</tr>\n";
  for (const ReportedEntry& entry : entries) html += entryRow(dataset, entry, job);
  return html + "</table>\n" +
         element("p", "In a plot, red marks NaN or infinity. Statistics are of the finite values.", "note");
}

std::string heading(const Dataset& dataset) {
  const Totals totals = totalsOf(dataset.root);
  std::vector<std::string> facts{dataset.format, "batch size " + shapeText(dataset.root),
                                 formatBytes(totals.bytes) + " in " + formatCount(totals.leaves, "leaf", "leaves"),
                                 describeRows(dataset.rows, dataset.dict().batchSize())};
  std::erase(facts, "");
  return element("title", dataset.name + " – tdscope") + "</head><body>\n" + element("h1", dataset.name) +
         element("p", dataset.path, "note") + element("p", join(facts, " · ")) + "\n";
}

std::string pageOf(const Dataset& dataset, Problems& problems, const Job& job) {
  std::vector<ReportedEntry> entries;
  std::size_t count = 0;
  forEachListedNode(dataset.root, {}, [&](const Key& key, const Node&) {
    if (!key.empty() && ++count <= kMostReportedEntries) entries.push_back({key});
  });
  ScanContext context(dataset, job);
  DatasetCheck check(context);
  std::vector<double> returns;
  runScans(context, job, [&](const Scans& scans) {
    check.addScans(scans.part(4, 10));
    addEpisodeScan(scans.part(1, 10), returns);
    for (ReportedEntry& entry : entries) addEntryScans(scans.part(1, 2 * static_cast<double>(entries.size())), entry);
  });
  problems = check.finish();
  return std::string(kPageHead) + heading(dataset) + problemsSection(problems) + episodesSection(dataset, returns) +
         treeSection(dataset, entries, count, job.part(0, 1)) + "</body></html>\n";
}

}  // namespace

Problems writeHtmlReport(const Dataset& dataset, const std::string& file, bool replace, const Job& job) {
  Problems problems;
  writeStaged({file, OutputKind::File, dataset.protectedPath(), replace}, job,
              [&](const std::string& staged) { writeNewFile(staged, pageOf(dataset, problems, job)); });
  return problems;
}

}  // namespace tdscope
