#include <QTextEdit>

#include "core/base/text.h"
#include "ui/common/qt_text.h"
#include "ui/views/view.h"

namespace tdscope::ui {
namespace {

/// What the file says about an entry: its attributes, and a dict's dimension names. A value is often a whole
/// configuration, so it wraps and can be copied.
class AttributesView final : public View {
 public:
  AttributesView(Workspace& workspace, QWidget* parent) : View(workspace, parent), m_text(new QTextEdit(this)) {
    m_text->setObjectName("attributeText");
    m_text->setReadOnly(true);
    m_text->setUndoRedoEnabled(false);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->document()->setDocumentMargin(14);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_text->setAcceptDrops(false);
    setContent(m_text, tr("Attributes"));
  }

 private:
  void reset() override {
    constexpr int kMostCharacters = 200'000;
    m_text->clear();
    if (!dataset()) return;
    const DictTraits& traits = subject().traits;
    QTextCursor cursor(m_text->document());
    cursor.beginEditBlock();
    if (!traits.names.empty()) addParagraph(cursor, tr("Dimension names"), traits.namesAsJson());
    std::span<const Json::Member> left;
    if (traits.attributes) left = *traits.attributes->as<Json::Object>();
    for (; !left.empty() && cursor.position() < kMostCharacters; left = left.subspan(1))
      addParagraph(cursor, shown(left.front().first), left.front().second);
    cursor.endEditBlock();
    m_text->moveCursor(QTextCursor::Start);
    if (!left.empty()) emit remarked(tr("%1 more are left out; ls --json lists all.").arg(countText(std::ssize(left))));
    setProgress(Progress::Complete);
  }

  static void addParagraph(QTextCursor& cursor, const QString& name, const Json& value) {
    constexpr std::size_t kLongestShown = 20'000;
    constexpr int kIndent = 24;
    QTextBlockFormat paragraph;
    paragraph.setBottomMargin(6);
    paragraph.setLeftMargin(kIndent);
    paragraph.setTextIndent(-kIndent);
    if (!cursor.atStart()) cursor.insertBlock();
    cursor.setBlockFormat(paragraph);
    QTextCharFormat bold;
    bold.setFontWeight(QFont::Bold);
    cursor.insertText(name + ": ", bold);
    const auto* text = value.as<std::string>();
    cursor.insertText(QString::fromStdString(printableUpTo(
                          text != nullptr ? *text : value.dump(Json::NonFinite::AsPython), kLongestShown)),
                      QTextCharFormat());
  }

  QTextEdit* m_text;
};

int attributesScore(const Subject& subject) {
  return subject.traits.attributes || !subject.traits.names.empty() ? 1 : 0;
}

}  // namespace

const ViewKind kAttributesView{"attributes", QT_TR_NOOP("Attributes"), attributesScore, makeView<AttributesView>};

}  // namespace tdscope::ui
