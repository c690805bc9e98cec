#include "core/dict/key_shapes.h"
#include "core/dict/node_index.h"
#include "core/dict/select_keys.h"
#include "core/dict/walk.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class DictTest : public QObject {
  Q_OBJECT

  static Node at(const Node& node, const char* index) { return indexNode(node, parseIndex(index)); }

 private slots:
  void settingChecksTheBatchSizeAndNamesTheKey() {
    TensorDict dict = steps();
    VERIFY_ERROR(dict.set({"next", "bad"}, counting({9})),
                 "next/bad: shape [9] does not start with the batch size [10]");
    VERIFY_ERROR(dict.set({"action", "x"}, counting({10})), "is not a dict");
    VERIFY_ERROR(Node(dict).at({"next", "rewards"}), "next has reward, done");
  }

  void copiesDoNotSeeEachOthersChanges() {
    const TensorDict first = steps();
    TensorDict second = first;
    second.set({"next", "extra"}, counting({10}));
    QCOMPARE(leavesOf(first).size(), 5U);
    QCOMPARE(leavesOf(second).size(), 6U);
  }

  void insertingNeverCasts() {
    const Sandbox box;
    const Tensor mapped = resolveValues(*save(steps(), box / "data"), {{"action"}});
    TensorDict onGpu({{10}, "cuda:0"});
    onGpu.set({"deep", "action"}, mapped);
    const Node root = onGpu;
    QCOMPARE(root.at({"deep", "action"}).values()->source(), mapped.source());
    QVERIFY(root.at({"deep"}).as<TensorDict>()->device() == "cuda:0");
  }

  void anIndexReachesEveryLeafButOnlyItsBatchDimensions() {
    const Node whole = steps();
    const Node rows = at(whole, "..., 2:8:3");
    QCOMPARE(*rows.shape(), Shape{2});
    QCOMPARE(realsOf(*rows.at({"observation"}).values()), (std::vector<double>{6, 7, 8, 15, 16, 17}));
    QCOMPARE(rows.at({"next", "reward"}).values()->source(), whole.at({"next", "reward"}).values()->source());
    QCOMPARE(*at(whole, "None, [1, 1, 4]").at({"pixels"}).shape(), (Shape{1, 3, 4, 6, 3}));
    VERIFY_ERROR(at(whole, "0, 0"), "too many indices");
  }

  void aRowOfEveryKind() {
    COMPARE_TEXT(
        structureOf(at(everyKind(), "1")),
        "[] dict []\nx tensor [2] float16\nagents stack [2]\nagents/0 dict []\nagents/0/ragged tensor [2] float32\n"
        "agents/1 dict []\nagents/1/ragged tensor [5] float32\ntokens tensor [3, 2] int64\nsample dict []lab.Sample\n"
        "sample/label tensor [] int64\nsample/mask value null\ntask value {\"lr\":0.5,\"tags\":[\"a\"]}\n"
        "prompt value \"two\"\nwhen opaque \nnothing dict []\nhollow tensor [0] float32\n");
  }

  void stacksAreIndexedByMember() {
    const Node stack = Node(everyKind()).at({"agents"});
    QCOMPARE(*at(stack, ":, -1").at({"ragged"}).shape(), (Shape{3, 5}));
    const Node reversed = at(stack, "None, 1:, ::-1");
    QCOMPARE(*reversed.shape(), (Shape{1, 2, 2}));
    QVERIFY(reversed.as<TensorDict>()->traits().stackDim == 2U);
    QCOMPARE(*reversed.at({"0", "ragged"}).shape(), (Shape{1, 2, 5}));
  }

  void aStacksSharedKeysAreViewableStacked() {
    const Tensor whole = counting({2, 3, 4, 5});
    for (const std::size_t dimension : {0U, 1U, 2U}) {
      std::vector<Node> members;
      for (std::int64_t i = 0; i < whole.size(dimension); ++i) {
        Index index(dimension, Slice{});
        index.emplace_back(i);
        const Tensor slice = whole[index];
        TensorDict member(DictTraits{{slice.size(0), slice.size(1)}});
        member.set({"inner", "shared"}, slice);
        member.set({"ragged"}, slice[{Ellipsis{}, Slice{i}}]);
        members.emplace_back(member);
      }
      const Node stack = TensorDict::lazyStack(members, dimension);
      const Tensor stacked = *stack.at({"inner", "shared"}).values();
      QVERIFY(stacked.shape() == whole.shape() && readAll(stacked) == readAll(whole) &&
              stack.find({"ragged"}) == nullptr);
      QVERIFY(readRegion(stacked, {7, 93}) == readRegion(whole, {7, 93}));
      QCOMPARE(totalsOf(stack).leaves, 2 * whole.size(dimension));
      QCOMPARE(totalsOf(selectKeys(*stack.as<TensorDict>(), {{"inner"}})).leaves, whole.size(dimension));
    }
  }

  void dottedNamesBecomeATreeWhereThatIsUnambiguous() {
    TensorDict dict;
    for (const char* name : {"a.0.w", "b", "a.1", "b.c", "d."}) dict.set({name}, counting({}));
    std::string keys;
    for (const Leaf& leaf : leavesOf(groupDottedNames(dict))) keys += formatKey(leaf.key) + " ";
    COMPARE_TEXT(keys, "a/0/w a/1 b b.c d. ");
  }

  void jaggedLeavesAreIndexedByComponent() {
    const Node tokens = Node(everyKind()).at({"tokens"});
    QCOMPARE(at(tokens, "1:").values()->source(), tokens.values()->source());
    QCOMPARE(realsOf(*at(tokens, "[2, 0]").values()), (std::vector<double>{8, 9, 10, 11, 0, 1}));
    QCOMPARE(realsOf(*at(tokens, ":, 0, 1").values()), (std::vector<double>{1, 3, 9}));
  }

  void aLeafThatDisagreesWithItsDictIsDamagedOnlyWhenIndexed() {
    TensorDict dict = steps();
    dict.adopt("odd", counting({4}));
    const Node rows = at(dict, ":2");
    VERIFY_CONTAINS(rows.at({"odd"}).as<Damaged>()->error, "batch size");
    QCOMPARE(*rows.at({"action"}).shape(), Shape{2});
  }

  void selectingKeepsOrderAndStackMembers() {
    COMPARE_TEXT(structureOf(selectKeys(everyKind(), {{"agents", "1"}, {"x"}})),
                 "[] dict [3]\nx tensor [3, 2] float16\nagents stack [3, 2]\nagents/0 dict [3]\nagents/1 dict "
                 "[3]\nagents/1/ragged tensor [3, 5] float32\n");
  }

  void badgesRollUp() {
    const Sandbox box;
    TensorDict dict = save(steps(), box / "data")->dict();
    COMPARE_TEXT(totalsOf(dict).badge(), "mapped");
    dict.set({"next", "copy"}, counting({10}));
    COMPARE_TEXT(totalsOf(dict).badge(), "5 of 6 mapped");
  }

  void filledRowsComeBeforeTheIndex() {
    const Dataset dataset{.root = steps(), .rows = {.filledRows = 6}};
    QCOMPARE(realsOf(resolveValues(dataset, {{"action"}, "-1"})), std::vector<double>{5});
    QCOMPARE(realsOf(resolveValues(dataset, {{"action"}, "-1", kWholeCapacity})), std::vector<double>{9});
  }
};

TDSCOPE_TEST(DictTest);

}  // namespace tdscope::test

#include "dict_test.moc"
