// tests/python/test_tokens.py compares each kind of decoder with the tokenizers package.

#include "core/base/text.h"
#include "core/tokens/token_keys.h"
#include "core/tokens/tokenizer.h"
#include "core/tokens/tokens_query.h"
#include "tests/support/test_registry.h"
#include "tests/support/token_fixtures.h"

namespace tdscope::test {

class TokensTest : public QObject {
  Q_OBJECT

  using Ids = std::vector<std::int64_t>;
  using Reals = std::vector<double>;

  static std::string piecesOf(std::string_view tokenizer, const Ids& ids) {
    std::vector<std::string> texts;
    for (const DecodedToken& token : Tokenizer(tokenizer).decode(ids).tokens)
      texts.push_back(token.isKnown ? token.text : "?");
    return join(texts, "|");
  }

 private slots:
  void eachTokenKeepsItsShareOfTheText() {
    COMPARE_TEXT(piecesOf(kSmallTokenizer, {0, 3, 4, -100, 5, 6, 7, 4}), "<pad>| K||?|ö|ln|\n|\uFFFD");
    const std::string_view marker = R"({"model": {"vocab": [["▁a", 0], ["<0xC3>", 0], ["<0xB6>", 0]]},
      "decoder": {"type": "Sequence", "decoders": [{"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
        {"type": "ByteFallback"}, {"type": "Fuse"}, {"type": "Strip", "content": " ", "start": 1, "stop": 0}]}})";
    COMPARE_TEXT(piecesOf(marker, {0, 1, 2, 0, 2}), "a||ö| a|\uFFFD");
    COMPARE_TEXT(piecesOf(R"({"model": {"vocab": {"un": 0, "##do": 1, ".": 2}}, "decoder": {"type": "WordPiece"}})",
                          {0, 1, 0, 2}),
                 "un|do| un|.");
  }

  void aWrongTokenizerIsNamed() {
    const Sandbox box;
    for (const auto& [content, cause] : {std::pair{"\x80 binary", "is not a Hugging Face tokenizer.json"},
                                         {R"({"vocab_size": 5})", "no model with a vocab"},
                                         {R"({"model": {"vocab": {"a": "b"}}})", "lacks its id"},
                                         {R"({"model": {"vocab": {"a": 0}}, "decoder": {"type": "CTC"}})", "'CTC'"}}) {
      writeFile(box / "tokenizer.json", content);
      const std::string error = errorOf([&] { return decodeTokens({box.path(), {0}}); });
      VERIFY_CONTAINS(error, cause);
      VERIFY_CONTAINS(error, box / "tokenizer.json");
    }
    VERIFY_ERROR(decodeTokens({box / "none"}), "no such file");
    writeFile(box / "tokenizer.json", kSmallTokenizer);
    COMPARE_TEXT(decodeTokens({box.path(), {6, 99}}).describeUnknown(),
                 "1 of 2 ids is not in the tokenizer's vocabulary.");
  }

  void shorterValuesAlignToTheEnd() {
    const Dataset ring{.root = rollouts(), .rows = {.filledRows = 3, .oldestRow = 1}};
    const TokenRow row = queryTokens(
        ring, {{{"input_ids"}, "1"}, {"2 * ratio", "reward", "nothing", "ratio[:, None] * ratio[..., None]"}});
    QCOMPARE(row.ids, (Ids{0, 1, 3, 4, 5, 6}));
    QCOMPARE(row.row, Shape{1});
    QVERIFY(!row.shown[0].at(2) && row.shown[0].at(3) == 2.0 && row.shown[0].at(5) == 110.0);
    QCOMPARE(row.shown[1].values, Reals(6, 1));
    VERIFY_CONTAINS(row.shown[2].problem, "no such key");
    VERIFY_CONTAINS(row.shown[3].problem, "no value for each token");
    const TokenRow end = queryTokens(ring, {{{"input_ids"}, "1, 4:"}, {"ratio"}});
    QVERIFY(end.firstPosition == 4 && end.shown[0].skipped == 1 && end.shown[0].values == (Reals{1, 55}));
    VERIFY_ERROR(queryTokens(ring, {{{"input_ids"}}}), "has 3 sequences");
    VERIFY_ERROR(queryTokens(ring, {{{"ratio"}, "0"}}), "integers");
    VERIFY_ERROR(queryTokens(ring, {{{"input_ids"}, "0, ::2"}}), "a run of them");
  }

  void jaggedStackedAndGroupedIdsReadAlike() {
    const Jagged ids(counting({5}), 1, {2, 3});
    const Jagged values(counting({3}, DType::Float32), 1, {2, 1});
    const TensorDict stack =
        TensorDict::lazyStack({groupOf({{"tokens", ids.component(0)}, {"v", values.component(0)}}),
                               groupOf({{"tokens", ids.component(1)}, {"v", values.component(1)}})},
                              0);
    for (const TensorDict& dict : {TensorDict({2}, {{"tokens", ids}, {"v", values}}), stack}) {
      QCOMPARE(tokenKeysFor({.root = dict}, {})->ids, Key{"tokens"});
      const TokenRow row = queryTokens({.root = dict}, {{{"tokens"}, "1"}, {"v"}});
      QCOMPARE(row.ids, (Ids{2, 3, 4}));
      QVERIFY(row.shown[0].first == 2 && row.shown[0].values == Reals{2});
    }
    const TokenRow grouped =
        queryTokens({.root = TensorDict({2}, {{"tokens", counting({2, 3, 2})}})}, {{{"tokens"}, "1"}, {}, 2});
    QVERIFY(grouped.sequenceCount == 3 && grouped.ids == (Ids{10, 11}));
    const TokenRow stream =
        queryTokens({.root = groupOf({{"tokens", zeroBytesTensor(DType::UInt16, {1LL << 33})}})}, {{{"tokens"}}});
    QVERIFY(stream.length == 1LL << 33 && std::ssize(stream.ids) == kMostTokens);
  }

  void tokensAreOfferedOnlyWhereTheyMayBe() {
    const Dataset batch{.root = rollouts()};
    for (const Key& key : {Key(), Key{"ratio"}, Key{"input_ids"}})
      QVERIFY(tokenKeysFor(batch, key)->ids == Key{"input_ids"} &&
              tokenKeysFor(batch, key)->mask == Key{"attention_mask"});
    QVERIFY(!tokenKeysFor(batch, {"reward"}) && !tokenKeysFor(batch, {"prompt"}));
    for (const Key& key : {Key(), Key{"action"}, Key{"pixels"}}) QVERIFY(!tokenKeysFor({.root = steps()}, key));
    QVERIFY(!tokenKeysFor({.root = TensorDict({2}, {{"x", counting({2, 5})}})}, {"x"})->areNamedSo);
  }
};

TDSCOPE_TEST(TokensTest);

}  // namespace tdscope::test

#include "tokens_test.moc"
