#include "app/answers/read_tokens.h"
#include "app/cli/command.h"
#include "app/cli/sheet_output.h"
#include "app/cli/target.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

class TokensCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    arguments.required("KEY", m_request.typedKey, "The token ids, padded or jagged");
    m_target.declareIndex(arguments);
    arguments.optionalPath("--tokenizer", m_tokenizer, "A tokenizer.json or its folder, here or as HOST:PATH");
    arguments.repeatable("--show", m_request.shown, "List each token with this key or expression; may be repeated");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const OpenedTarget target = m_target.open(console, machines);
    m_request.selection = target.scope.selection;
    const auto tokenizer = m_tokenizer ? std::optional(machines.locate(*m_tokenizer)) : std::nullopt;
    const ReadTokens read = readTokens(target.dataset, m_request, tokenizer, console.job("Reading"));
    console.tellWarnings(read.warnings);
    if (console.wantsJson()) {
      console.printJson(read.asJson(m_request.shown));
    } else if (console.wantsCsv() || !m_request.shown.empty()) {
      printSheet(console, sheetOf(read.row, read.decoded, m_request.shown));
    } else {
      console.print(printableLines(textOf(read)) + "\n");
    }
    return read.warnings.empty() ? ExitStatus::Done : ExitStatus::Findings;
  }

 private:
  static std::string textOf(const ReadTokens& read) {
    std::string text;
    for (std::size_t i = 0; i < read.row.ids.size(); ++i) {
      const std::string id = std::to_string(read.row.ids[i]);
      if (i >= read.decoded.tokens.size()) {
        text += (i > 0 ? " " : "") + id;
      } else {
        text += read.decoded.tokens[i].isKnown ? read.decoded.tokens[i].text : "⟨" + id + "?⟩";
      }
    }
    return text;
  }

  Target m_target;
  TokensRequest m_request;
  std::optional<std::string> m_tokenizer;
};

}  // namespace

const CommandInfo kTokensCommand{"tokens", "Read one sequence of token ids as text",
                                 "tokens batch input_ids --index 3 --tokenizer tokenizer.json",
                                 makeCommand<TokensCommand>, true};

}  // namespace tdscope::cli
