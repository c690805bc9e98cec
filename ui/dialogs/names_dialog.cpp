#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/reading_dialog.h"

namespace tdscope::ui {
namespace {

class NamesDialog final : public ReadingDialog {
 public:
  NamesDialog(const Focus& focus, QWidget* parent)
      : ReadingDialog(focus, tr("Name axes and channels"), parent),
        m_key(focus.subject.selection.key),
        m_shape(focus.subject.wholeShape) {
    const auto& all = focus.dataset->options.names;
    const auto given = std::ranges::find(all, m_key, &LeafNames::key);
    const LeafNames names = given != all.end() ? *given : LeafNames();
    const auto add = [&](const char* name, const QString& title, const QString& example,
                         const std::vector<std::string>& texts) {
      auto* field = new QLineEdit(QString::fromStdString(join(texts, ", ")), this);
      field->setObjectName(name);
      field->setPlaceholderText(example);
      form().addRow(title, field);
      return field;
    };
    form().addRow(plainLabel({}, this, keyText(m_key) + " " + shown(formatShape(m_shape))));
    m_channels = add("channelNames", tr("&Channels"),
                     tr("%1 names, such as shoulder, elbow").arg(countText(m_shape.back())), names.channels);
    m_axes = add("axisNames", tr("&Axes"), tr("the last ones, such as time, joint"), names.axes);
    form().addRow(mutedLabel({}, this, tr("They are remembered for this key in any dataset. No file changes.")));
  }

 private:
  /// A list that was pasted from Python does too.
  static std::vector<std::string> namesIn(const QLineEdit* field) {
    static const QRegularExpression kEdges(R"(^[\s\[('"]+|[\s\]'"]+$)");
    std::vector<std::string> names;
    for (QString name : field->text().split(',')) names.push_back(name.remove(kEdges).toStdString());
    while (!names.empty() && names.back().empty()) names.pop_back();
    return names;
  }

  void fillIn(OpenOptions& options) const override {
    const LeafNames names{m_key, namesIn(m_axes), namesIn(m_channels)};
    if (!names.channels.empty() && std::ssize(names.channels) != m_shape.back())
      throw Error(ErrorKind::Argument, "there are " + formatCount(m_shape.back(), "channel", "channels") + ", but " +
                                           formatCount(std::ssize(names.channels), "name", "names"));
    if (names.axes.size() > m_shape.size()) throw Error(ErrorKind::Argument, "there are more names than axes");
    std::erase_if(options.names, [&](const LeafNames& other) { return other.key == m_key; });
    options.names.push_back(names);
  }

  Key m_key;
  Shape m_shape;
  QLineEdit* m_channels;
  QLineEdit* m_axes;
};

}  // namespace

ReadingDialog* makeNamesDialog(const Focus& focus, QWidget* parent) { return new NamesDialog(focus, parent); }

}  // namespace tdscope::ui
