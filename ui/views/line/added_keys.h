#pragma once
#include "ui/state/workspace.h"
#include "ui/views/option_bar.h"

namespace tdscope::ui {

/// The keys that a user has added to a plot, kept among its options, with the buttons that add and remove them. A key
/// of the plot's own dataset is saved by key alone, so it applies to any dataset; another is saved with its dataset.
class AddedKeys final : public QObject {
  Q_OBJECT
 public:
  static constexpr const char* kOption = "keys";

  struct Wanted {
    OpenDatasetPtr dataset;
    Selection selection;
  };

  AddedKeys(Workspace& workspace, OptionBar& options);

  /// Returns false if the node has no line to draw.
  bool add(const Focus& own, const NodeRef& node);
  /// Those that are open and have values, over the same rows as `own`.
  [[nodiscard]] std::vector<Wanted> wanted(const Focus& own) const;
  /// Those of them that can be drawn. For a worker.
  [[nodiscard]] static std::vector<Focus> describe(const std::vector<Wanted>& keys, const Job& job);

 signals:
  void picked(const tdscope::ui::NodeRef& node);

 private:
  [[nodiscard]] QVariantList entries() const { return m_options.state()[kOption].toList(); }

  Workspace& m_workspace;
  OptionBar& m_options;
};

}  // namespace tdscope::ui
