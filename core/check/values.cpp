#include "core/check/values.h"

#include <fmt/format.h>

#include "core/analysis/statistics.h"
#include "core/base/text.h"
#include "core/dict/leaf_scan.h"
#include "core/episodes/finder/episode_scan.h"
#include "core/expression/computed.h"
#include "core/search/true_groups.h"

namespace tdscope {

namespace {

/// TorchRL's flags at the root describe the state before the action, and are normally all false.
bool isRootFlag(const Dataset& steps, const Key& key) {
  const std::string& name = key.back();
  return (name == "done" || name == "terminated" || name == "truncated") && std::ranges::count(key, "next") == 0 &&
         steps.root.find({"next"}) != nullptr;
}

/// A recipe for the leaves that have values to check, in stored order.
struct CheckedLeaves {
  bool areOfTimeline = false;

  [[nodiscard]] const Dataset& dataset(ScanContext& context) const {
    return StepsInput{areOfTimeline}.dataset(context);
  }
  [[nodiscard]] std::vector<Leaf> make(ScanContext& context) const {
    std::vector<Leaf> leaves = leavesOf(resolve(dataset(context), *inStoredOrder(dataset(context), {})));
    std::erase_if(leaves, [](const Leaf& leaf) {
      return leaf.values.elementCount() == 0 || leaf.values.storage().kind == StorageKind::None;
    });
    return leaves;
  }
};

/// A bool may hold any byte.
Tensor withBoolsAsBytes(const Tensor& values) {
  return values.dtype() == DType::Bool ? Tensor(values.source(), DType::UInt8, values.layout()) : values;
}

struct CheckedLeafInput {
  CheckedLeaves list;
  std::size_t number = 0;

  [[nodiscard]] const Leaf& leaf(ScanContext& context) const { return context.get(list).at(number); }
  [[nodiscard]] Tensor resolve(ScanContext& context) const { return withBoolsAsBytes(leaf(context).values); }
};

enum class BadValue : std::uint8_t { Nan, Infinity, Bool };

/// Where a leaf has such values, in order of time.
struct BadValuesInput {
  CheckedLeafInput leaf;
  BadValue kind = BadValue::Nan;

  [[nodiscard]] Tensor resolve(ScanContext& context) const {
    const Dataset& dataset = leaf.list.dataset(context);
    const Tensor ordered = resolveValues(dataset, inTimeOrder(dataset, leaf.leaf(context).key));
    if (kind == BadValue::Bool) return computed(Binary::Greater, withBoolsAsBytes(ordered), 1);
    return computed(kind == BadValue::Nan ? Unary::IsNan : Unary::IsInf, ordered);
  }
};

void addLocating(const Scans& scans, const BadValuesInput& input, Severity severity, std::string_view one,
                 std::string_view many, Findings& findings) {
  scans.add(Scan{input, TrueGroupsOf()}, [=, &findings](const TrueGroups& found, const Scans& next) {
    if (found.count == 0) return;  // a running job has written over it since
    const Dataset& dataset = input.leaf.list.dataset(next.context());
    const Key& key = input.leaf.leaf(next.context()).key;
    Shape index = unravel(found.first[0], input.resolve(next.context()).shape());
    if (!index.empty() && dataset.root.at(key).as<Tensor>() != nullptr) index[0] = rowNumberOf(dataset, key, index[0]);
    findings.add({key, severity,
                  fmt::format("{}, first at {}", formatCount(found.count, one, many), formatShape(index)), index});
  });
}

void judgeStatistics(const Scans& scans, const CheckedLeafInput& input, const Statistics& stats, const Dataset& steps,
                     Findings& findings) {
  const auto& [key, values] = input.leaf(scans.context());
  if (stats.nan > 0) addLocating(scans, {input, BadValue::Nan}, Severity::Error, "NaN", "NaNs", findings.reserve());
  if (stats.inf > 0)
    addLocating(scans, {input, BadValue::Infinity}, Severity::Warning, "infinite value", "infinite values",
                findings.reserve());
  if (values.dtype() == DType::Bool && toDouble(stats.finite->max) > 1)
    addLocating(scans, {input, BadValue::Bool}, Severity::Error, "bool that is neither 0 nor 1",
                "bools that are neither 0 nor 1", findings.reserve());
  const bool isNormal = stats.zeros == stats.count && isRootFlag(steps, key);
  if (stats.count > 1 && stats.nan + stats.inf == 0 && stats.finite->min == stats.finite->max && !isNormal)
    findings.add({key, Severity::Note, "every value is " + formatBriefly(stats.finite->min)});
}

}  // namespace

ValueChecks::ValueChecks(const Scans& scans, const Dataset* timeline) {
  ScanContext& context = scans.context();
  const CheckedLeaves list{timeline != nullptr && timeline->layout.holdsPlainNumbers};
  const Dataset& steps = timeline != nullptr ? *timeline : context.dataset();
  const std::vector<Leaf>& leaves = context.get(list);
  m_hasLeaves = !leaves.empty() || totalsOf(list.dataset(context).root).leaves > 0;
  const std::vector<double> shares = sharesOfLeaves(leaves);
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    OfLeaf& own = m_leaves.emplace_back();
    const CheckedLeafInput input{list, i};
    const auto fail = [&own, &key = leaves[i].key](const Error& error) {
      own.findings.fail({key, Severity::Error, error.what()});
    };
    scans.part(shares[i], 1).catching(fail, [&](const Scans& each) {
      each.add(Scan{input, StatisticsOf()}, [input, &own, &steps](const Statistics& stats, const Scans& next) {
        own.isAllZero = stats.zeros == stats.count;
        judgeStatistics(next, input, stats, steps, own.findings);
      });
    });
  }
}

void ValueChecks::appendTo(Problems& problems) const {
  if (m_leaves.empty() && m_hasLeaves)
    problems.push_back({{}, Severity::Note, "no value was checked, since its leaves hold none in any filled row"});
  for (const OfLeaf& leaf : m_leaves) leaf.findings.appendTo(problems);
  if (!m_leaves.empty() && std::ranges::all_of(m_leaves, &OfLeaf::isAllZero))
    problems.push_back({{}, Severity::Warning, "every value of every leaf is zero"});
}

}  // namespace tdscope
