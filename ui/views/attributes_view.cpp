#include <QHeaderView>
#include <QTreeWidget>

#include "core/base/text.h"
#include "ui/common/qt_text.h"
#include "ui/views/view.h"

namespace tdscope::ui {
namespace {

/// What the file says about an entry: its attributes, and a dict's dimension names.
class AttributesView final : public View {
 public:
  AttributesView(Workspace& workspace, QWidget* parent) : View(workspace, parent), m_list(new QTreeWidget(this)) {
    m_list->setObjectName("attributeList");
    m_list->setHeaderLabels({tr("Attribute"), tr("Value")});
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setAlternatingRowColors(true);
    m_list->setFrameShape(QFrame::NoFrame);
    setContent(m_list, tr("Attributes"));
  }

 private:
  void reset() override {
    constexpr std::size_t kMostListed = 10'000;
    m_list->clear();
    if (!dataset()) return;
    const DictTraits& traits = subject().traits;
    if (!traits.names.empty()) addRow(tr("Dimension names"), traits.namesAsJson());
    const auto members =
        traits.attributes ? std::span(*traits.attributes->as<Json::Object>()) : std::span<const Json::Member>();
    for (const auto& [name, value] : members.first(std::min(members.size(), kMostListed))) addRow(shown(name), value);
    m_list->resizeColumnToContents(0);
    m_list->setColumnWidth(0, std::min(m_list->columnWidth(0) + 24, std::max(width() / 2, 200)));
    if (members.size() > kMostListed)
      emit remarked(
          tr("The first %1 of %2; ls --json lists all.").arg(countText(kMostListed), countText(std::ssize(members))));
    setProgress(Progress::Complete);
  }

  void addRow(const QString& name, const Json& value) {
    constexpr std::size_t kLongestShown = 2000;
    const std::string text =
        value.as<std::string>() != nullptr ? *value.as<std::string>() : value.dump(Json::NonFinite::AsPython);
    const std::string line = printableUpTo(text, kLongestShown);
    auto* row = new QTreeWidgetItem(m_list, {name, QString::fromStdString(line)});
    row->setToolTip(1, "<p>" + row->text(1).toHtmlEscaped() + "</p>");
  }

  QTreeWidget* m_list;
};

int attributesScore(const Subject& subject) {
  return subject.traits.attributes || !subject.traits.names.empty() ? 1 : 0;
}

}  // namespace

const ViewKind kAttributesView{"attributes", QT_TR_NOOP("Attributes"), attributesScore, makeView<AttributesView>};

}  // namespace tdscope::ui
