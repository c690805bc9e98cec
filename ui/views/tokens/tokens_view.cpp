#include <QApplication>
#include <QClipboard>
#include <QToolTip>

#include "core/base/file.h"
#include "core/operations/questions.h"
#include "core/vocabulary/expression_text.h"
#include "ui/common/expression_edit.h"
#include "ui/common/theme.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/views/tokens/read_sequence.h"
#include "ui/views/view.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

/// The leaves beside the ids, or else at the root, that may have a value for each token.
std::vector<std::string> leavesBeside(const Catalog& catalog, const Key& ids) {
  constexpr std::size_t kMostLeaves = 12;
  std::size_t home = catalog.nearest(ids);
  if (!catalog.entries[home].isDict()) home = catalog.entries[home].parent;
  const Key prefix = catalog.keyOf(home);
  if (const Key first = childKey(prefix, "0"); catalog.entries[home].kind == NodeKind::Stack)
    home = catalog.nearest(first);
  std::vector<std::string> keys;
  for (std::size_t place = home + 1; place < catalog.entries[home].end && keys.size() < kMostLeaves;
       place = catalog.entries[place].end) {
    const CatalogEntry& entry = catalog.entries[place];
    if (const Key key = childKey(prefix, entry.name); entry.isReadable() && key != ids)
      keys.push_back(keyInExpression(key));
  }
  return keys;
}

/// The sequence of token ids at the row cursor as text, each token coloured by a value.
class TokensView final : public View {
 public:
  TokensView(Workspace& workspace, QWidget* parent)
      : View(workspace, parent),
        m_flow(new TokenFlow(this)),
        m_ids(new ExpressionEdit("ids", {}, this)),
        m_colour(new ExpressionEdit("colour", {}, this)),
        m_mask(new ExpressionEdit("mask", {}, this)),
        m_tokenizer(new QLineEdit(this)) {
    options().addField("tokenizer", tr("Tokenizer"), m_tokenizer, 23);
    options().addField("colour", tr("Colour"), m_colour, 36);
    options().addField("mask", tr("Mask"), m_mask, 19);
    options().addField("ids", tr("Ids"), m_ids, 13);
    options().addNumber("sequence", tr("Sequence"), {0, 0}, 0);
    m_tokenizer->setToolTip(tr("A tokenizer.json or its folder, on this machine or as HOST:PATH"));
    m_colour->setToolTip(
        tr("A key or an expression with a value for each token. A shorter one is aligned to the end."));
    m_mask->setToolTip(tr("Tokens where this is false are dimmed. True dims none."));
    QAction* browse = m_tokenizer->addAction(themedIcon("open"), QLineEdit::TrailingPosition);
    browse->setObjectName("browseTokenizer");
    browse->setText(tr("Choose a tokenizer.json"));
    connect(browse, &QAction::triggered, this, [this] {
      askWhatToOpen(
          this, tr("Choose a tokenizer.json"), QFileDialog::ExistingFile,
          [this](const std::vector<std::string>& paths) { options().change("tokenizer", fromPath(paths.front())); }, {},
          tr("Tokenizers (*.json)"));
    });
    auto* copy = new QAction(tr("Copy the text"), this);
    copy->setObjectName("copyTokenText");
    addAction(copy);
    connect(copy, &QAction::triggered, this, [this] {
      if (m_read) QApplication::clipboard()->setText(QString::fromStdString(m_read->decoded.text()));
    });
    connect(m_flow, &TokenFlow::pointed, this, &TokensView::showValues);
    setContent(m_flow, tr("Tokens"));
  }

  [[nodiscard]] const RowAxis* cursorAxis() const override {
    const RowAxis& rows = subject().isDict() ? subject().rows : subject().tableRows;
    const bool hasOwnRows =
        subject().selection.index.empty() && (subject().shape.size() > 1 || subject().kind == NodeKind::Jagged);
    return rows.count > 0 && (rows.linked || hasOwnRows) ? &rows : nullptr;
  }

  void pointAt(const FoundValue& value) override {
    const Shape& shape = subject().kind == NodeKind::Tensor ? subject().wholeShape : subject().shape;
    const std::size_t end = std::min(value.index.size(), shape.size() - (subject().isDict() || shape.empty() ? 0 : 1));
    const auto between = [&](const Shape& all) {
      return withLeading(leadingSizes(all, end), std::min<std::size_t>(end, 1), {});
    };
    const std::int64_t sequence = ravel(between(value.index), between(shape)).value_or(0);
    options().put("sequence", qlonglong{sequence});
    // Where the tokens are a batch dimension, the row itself names one.
    const bool isRowOfToken =
        !value.element && !subject().isDict() && shape.size() > 1 && value.index.size() == shape.size();
    m_pointed = {position(), isRowOfToken ? value.index.back() : value.element};
    options().change("colour", QString::fromStdString(value.expression));
  }

  [[nodiscard]] Exportable exportable() const override {
    if (!m_read || m_read->row.sequenceCount == 0) return View::exportable();
    const auto read = std::make_shared<const ReadSequence>(m_read->withUsefulValues());
    TokensRequest request = read->request;
    // The stored row names the sequence whatever the dataset's rows are counted by.
    request.selection = {read->row.key, formatIndex(Index(read->row.row.begin(), read->row.row.end()))};
    return exportableOf([read](const Job&) { return tableOf(read->row, read->decoded, read->request.shown).sheet(); },
                        reproduceTokens(*dataset(), request, tokenizer()));
  }

 private:
  struct Prepared {
    std::shared_ptr<const ReadSequence> read;
    std::vector<TokenFlow::Token> tokens;
  };

  [[nodiscard]] std::string chosen(const QString& option, const std::string& usual) const {
    return options().text(option).empty() ? usual : options().text(option);
  }
  [[nodiscard]] std::string tokenizer() const { return chosen("tokenizer", workspace().lastTokenizer()); }
  [[nodiscard]] std::string usualColour() const {
    return subject().isDict() || subject().selection.key == subject().tokens->ids
               ? ""
               : keyInExpression(subject().selection.key);
  }
  [[nodiscard]] std::string usualMask() const {
    return subject().tokens->mask.empty() ? "" : keyInExpression(subject().tokens->mask);
  }

  void optionChanged(const QString& name) override {
    if (name == "tokenizer") workspace().setLastTokenizer(options().text(name));
    m_job.abandon();
    followCursor();
  }

  void reset() override {
    m_job.abandon();
    m_pointed = {};
    m_read = nullptr;
    if (!isRefreshing()) m_flow->setTokens({}, {}, false);
    if (!dataset() || !subject().tokens) return;
    for (ExpressionEdit* field : {m_ids, m_colour, m_mask}) field->offerKeysOf(dataset());
    m_ids->setPlaceholderText(keyText(subject().tokens->ids));
    m_colour->setPlaceholderText(usualColour().empty() ? tr("a key or an expression") : shown(usualColour()));
    m_mask->setPlaceholderText(usualMask().empty() ? tr("none") : shown(usualMask()));
    options().setShown("sequence", false);
    if (!options().text("tokenizer").empty()) workspace().setLastTokenizer(options().text("tokenizer"));
    followCursor();
  }

  /// The row at the cursor, or else what the user's index picks of the ids.
  [[nodiscard]] std::string indexOfRow() const {
    if (const RowAxis* rows = cursorAxis()) return std::to_string(rows->rowAt(position()));
    const Index index = parseIndex(subject().selection.index);
    if (index.empty() || subject().isDict() || subject().selection.key == subject().tokens->ids)
      return subject().selection.index;
    return subject().wholeShape.size() > 1 || subject().kind == NodeKind::Jagged ? formatIndex({index.front()}) : "";
  }

  void followCursor() override {
    if (m_job.isRunning() || !subject().tokens) return;
    m_tokenizer->setPlaceholderText(tokenizer().empty() ? tr("none") : shown(fileName(tokenizer())));
    TokensRequest request{subject().selection,
                          {chosen("colour", usualColour()), chosen("mask", usualMask())},
                          options().state().value("sequence").toLongLong(),
                          options().text("ids")};
    request.selection.key = subject().tokens->ids;
    request.selection.index = indexOfRow();
    std::ranges::copy(leavesBeside(dataset()->catalog(), request.selection.key), std::back_inserter(request.shown));
    m_job.start(
        tr("Reading"),
        [source = dataset(), local = workspace().service(), request, file = tokenizer()](const Job& job) {
          const auto read = std::make_shared<const ReadSequence>(*source, *local, request, file, job);
          return Prepared{read, read->flowTokens()};
        },
        [this, at = position()](Prepared prepared) {
          draw(std::move(prepared), at);
          if (at != position()) followCursor();
        },
        blameOptions([this] {
          m_read = nullptr;
          m_flow->setTokens({}, {}, false);
        }));
  }

  void draw(Prepared prepared, std::int64_t at) {
    const bool isSameRow = m_read && m_read->row.row == prepared.read->row.row;
    m_read = std::move(prepared.read);
    m_position = at;
    const bool isPointedAt = m_pointed.first == at && m_pointed.second;
    m_flow->setTokens(
        std::move(prepared.tokens),
        isPointedAt ? m_read->tokenOfElement(*m_pointed.second) : (isSameRow ? m_flow->marked() : std::nullopt),
        isSameRow);
    m_pointed = {};
    options().setLimits("sequence", std::max<std::int64_t>(m_read->row.sequenceCount - 1, 0));
    options().setShown("sequence", m_read->row.sequenceCount > 1);
    m_flow->setAccessibleDescription(QString::fromStdString(m_read->decoded.text()));
    showValues(-1);
    setProgress(Progress::Complete);
  }

  void showValues(qint64 token) {
    if (!m_read || !dataset()) return;
    const auto meant = token >= 0 ? std::optional(static_cast<std::size_t>(token)) : m_flow->marked();
    const QString row = cursorAxis() != nullptr ? rowsText(*cursorAxis(), {m_position, m_position + 1}) + ".  " : "";
    const QString values = meant ? m_read->describeToken(*meant) : QString();
    const bool tellsOfToken = meant && (token >= 0 || m_read->tokenizerProblem.empty());
    emit remarked(row + (tellsOfToken ? QString(values).replace('\n', ",  ") : m_read->describe()));
    if (token < 0) return QToolTip::hideText();
    const QRect area = m_flow->areaOf(*meant);
    QToolTip::showText(m_flow->viewport()->mapToGlobal(area.bottomLeft()), plainToolTip(values), m_flow->viewport(),
                       area);
  }

  TokenFlow* m_flow;
  ExpressionEdit* m_ids;
  ExpressionEdit* m_colour;
  ExpressionEdit* m_mask;
  QLineEdit* m_tokenizer;
  std::shared_ptr<const ReadSequence> m_read;
  std::int64_t m_position = 0;
  std::pair<std::int64_t, std::optional<std::int64_t>> m_pointed;  // a position, and an element of the colour there
  LatestJob m_job;
};

int tokensScore(const Subject& subject) {
  if (!subject.tokens || (!subject.isDict() && !subject.readable)) return 0;
  return subject.tokens->areNamedSo && subject.selection.key == subject.tokens->ids ? 95 : 1;
}

}  // namespace

const ViewKind kTokensView{"tokens", QT_TR_NOOP("Tokens"), tokensScore, makeView<TokensView>};

}  // namespace tdscope::ui
