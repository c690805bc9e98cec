#include <QFormLayout>
#include <QLabel>

#include "core/base/typed_numbers.h"
#include "ui/common/expression_edit.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/reading_dialog.h"

namespace tdscope::ui {
namespace {

class RowsDialog final : public ReadingDialog {
 public:
  RowsDialog(const Focus& focus, QWidget* parent) : ReadingDialog(focus, tr("Rows and steps"), parent) {
    const OpenOptions& options = focus.dataset->options;
    const auto add = [&](const char* name, const QString& title, const QString& usual, const std::string& text) {
      auto* field = new ExpressionEdit(name, usual, this);
      field->setAccessibleName(withoutMnemonic(title));
      field->offerKeysOf(focus.dataset);
      field->setText(QString::fromStdString(text));
      form().addRow(title, field);
      return field;
    };
    const auto textOf = [](const auto& number) { return number ? std::to_string(*number) : std::string(); };
    if (const std::string rows = focus.dataset->describeRows(); !rows.empty())
      form().addRow(mutedLabel({}, this, sentence(shown(rows))));
    const std::string& layout = focus.dataset->stepLayout;
    form().addRow(mutedLabel({}, this,
                             layout.empty() ? tr("No known layout was recognised. Name a done key or an id key.")
                                            : tr("Layout: %1").arg(shown(layout))));
    const auto usual = [&](const char* inTorchRl) {
      return layout == "TorchRL" ? inTorchRl : (layout.empty() ? "" : tr("as the layout has it"));
    };
    m_length = add("rowsLength", tr("Filled &length"), tr("as recorded, or estimated"), textOf(options.filledRows));
    m_cursor = add("rowsCursor", tr("Oldest &row"), tr("the writer's cursor"), textOf(options.oldestRow));
    m_timeAxis = add("timeAxis", tr("&Time axis"), tr("where step_count rises"), textOf(options.timeAxis));
    m_done = add("doneKey", tr("&Done key"), usual("next/done"), options.stepKeys.done);
    m_reward = add("rewardKey", tr("Re&ward key"), usual("next/reward"), options.stepKeys.reward);
    m_id = add("idKey", tr("&Id key"), usual("collector/traj_ids"), options.stepKeys.id);
    form().addRow(mutedLabel({}, this, tr("The time axis and the keys are remembered for this dataset.")));
  }

 private:
  static std::string textIn(const QLineEdit* field) { return field->text().trimmed().toStdString(); }
  static std::optional<std::int64_t> numberIn(const QLineEdit* field, std::string_view what) {
    return textIn(field).empty() ? std::nullopt : std::optional(parseTypedInteger(textIn(field), what));
  }

  void fillIn(OpenOptions& options) const override {
    options.filledRows = numberIn(m_length, "the length");
    options.oldestRow = numberIn(m_cursor, "the oldest row");
    options.timeAxis = numberIn(m_timeAxis, "the time axis");
    options.stepKeys = {textIn(m_done), textIn(m_reward), textIn(m_id)};
  }

  QLineEdit* m_length;
  QLineEdit* m_cursor;
  QLineEdit* m_timeAxis;
  QLineEdit* m_done;
  QLineEdit* m_reward;
  QLineEdit* m_id;
};

}  // namespace

ReadingDialog* makeRowsDialog(const Focus& focus, QWidget* parent) { return new RowsDialog(focus, parent); }

}  // namespace tdscope::ui
