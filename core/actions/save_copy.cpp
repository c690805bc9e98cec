#include "core/actions/save_copy.h"

#include <fmt/format.h>

#include "core/actions/copy_losses.h"
#include "core/actions/move.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/dict/key_shapes.h"
#include "core/dict/walk.h"
#include "core/formats/safetensors.h"
#include "core/formats/zarr/zarr_layout.h"

namespace tdscope {
namespace {

/// A Python dict of the tensors of `source` that `saved` holds, where `loading` is the Python for `source`.
std::string pythonTensorsByName(const TensorDict& source, const std::string& loading, const TensorDict& saved) {
  std::vector<std::string> items;
  bool isPlain = true;
  forEachNode(source, {}, [&](const Key& key, const Node& node) {
    if (const auto* dict = node.as<TensorDict>()) {
      isPlain = isPlain && !dict->isStack() && dict->traits().className.empty();
    } else if (const std::string name = join(key, "."); saved.placeOf(name)) {
      items.push_back(fmt::format("{}: td{}.contiguous()", pythonQuoted(name), pythonPathTo(source, key)));
    } else {
      isPlain = false;
    }
  });
  // flatten_keys() would stack a lazy stack's members, and pass on what safetensors refuses.
  if (isPlain) return loading + ".flatten_keys('.').contiguous().to_dict()";
  return fmt::format("(lambda td: {{{}}})({})", join(items, ", "), loading);
}

/// A copy is a move to disk of what the destination's format can hold.
class PreparedCopy {
 public:
  PreparedCopy(const Dataset& dataset, const CopyRequest& request) : m_move{.device = "disk:" + request.destination} {
    m_move.container = containerOf(request.destination);
    const Extract part = extract(dataset, request.scope);
    m_content = {.root = request.plainClasses ? withoutClasses(part.dict) : part.dict,
                 .rows = part.rows,
                 .options = {.rowChoice = kWholeCapacity},
                 .originPath = dataset.protectedPath()};
    addCautions(lossesFromSource(dataset, request.scope));
    if (request.plainClasses && m_move.container != Container::Safetensors) addCautions(lossesOfClasses(part.dict));
    if (m_move.container == Container::Safetensors) {
      addCautions(lossesToFormat(part.dict, m_move.container));
      m_content.root = fitToSafetensors(part.dict, m_omissions);
      m_content.rows = {};
      if (part.rows.filledRows) m_cautions.emplace_back("safetensors records no batch size and no filled length.");
    }
    if (m_move.container == Container::Zarr) {
      std::vector<Unshown> changes;
      m_content.root = fitToZarr(part.dict, m_omissions, changes);
      addCautions(sentencesOfLosses(changes));
      if (!request.plainClasses) addCautions(lossesOfClasses(part.dict));
      m_content.rows = {};
      if (part.rows.filledRows) m_cautions.emplace_back("Zarr records no filled length.");
    }
    noteClasses();
    describe(dataset, request, part.dict);
  }

  [[nodiscard]] const Dataset& content() const { return m_content; }
  [[nodiscard]] const MoveRequest& move() const { return m_move; }

  void complete(Plan& plan) const {
    plan.equivalents = m_equivalents;
    plan.leavesSomethingOut = plan.leavesSomethingOut || !m_omissions.empty();
    plan.warnings.insert(plan.warnings.begin(), m_cautions.begin(), m_cautions.end());
    plan.warnings.insert(plan.warnings.begin(), m_omissions.begin(), m_omissions.end());
  }

 private:
  void addCautions(const std::vector<std::string>& sentences) {
    m_cautions.insert(m_cautions.end(), sentences.begin(), sentences.end());
  }

  void noteClasses() {
    std::string className;
    forEachNode(m_content.root, {}, [&](const Key&, const Node& node) {
      if (className.empty() && node.as<TensorDict>() != nullptr) className = node.as<TensorDict>()->traits().className;
    });
    if (!className.empty())
      m_cautions.push_back("Python will load the copy only where " + className +
                           " is defined, unless tensorclasses are written as plain dicts (--plain).");
  }

  void describe(const Dataset& dataset, const CopyRequest& request, const TensorDict& source) {
    m_equivalents = startEquivalents(dataset, request.scope, "convert", request.destination);
    if (request.plainClasses) extendEquivalents(m_equivalents, "", " --plain");
    std::string& python = m_equivalents.python;
    if (python.empty()) return;
    const std::string path = pythonQuoted(request.destination);
    if (m_move.container == Container::Zarr) {
      python += fmt::format(".to_zarr({})", path);
      m_equivalents.differences.emplace_back("It needs tensordict 0.14 for Zarr, and writes over what exists.");
      return;
    }
    python = m_move.container == Container::Safetensors
                 ? fmt::format("safetensors.torch.save_file({}, {})",
                               pythonTensorsByName(source, python, m_content.dict()), path)
                 : fmt::format("{}.memmap({}, copy_existing=True)", python, path);
    m_equivalents.differences.emplace_back("Python fills the holes of sparse files, and writes over what exists.");
    if (m_move.container == Container::Tdz)
      m_equivalents.differences.emplace_back("It needs tensordict 0.14 for .tdz.");
    if (request.plainClasses) m_equivalents.differences.emplace_back("It keeps tensorclasses as they are.");
  }

  MoveRequest m_move;
  Dataset m_content;
  Equivalents m_equivalents;
  std::vector<std::string> m_omissions;
  std::vector<std::string> m_cautions;
};

}  // namespace

Plan planCopy(const Dataset& dataset, const CopyRequest& request, const Job& job) {
  const PreparedCopy copy(dataset, request);
  Plan plan = planMove(copy.content(), copy.move(), job);
  copy.complete(plan);
  return plan;
}

Outcome runCopy(const Dataset& dataset, const CopyRequest& request, const Job& job) {
  const PreparedCopy copy(dataset, request);
  Outcome outcome = runMove(copy.content(), copy.move(), job, &dataset);
  copy.complete(outcome.plan);
  return outcome;
}

}  // namespace tdscope
