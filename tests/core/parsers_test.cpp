#include "tests/fuzz/parsers.h"

#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ParsersTest : public QObject {
  Q_OBJECT

  static std::string mutated(std::string bytes, Dice& dice) {
    const std::array<std::string_view, 6> oddities{"-1", "9223372036854775807", "\xff\xff\xff\xff", "null", "[]", "0"};
    for (std::int64_t edits = dice.between(1, 3); edits > 0 && !bytes.empty(); --edits) {
      const auto at = static_cast<std::size_t>(dice.between(0, std::ssize(bytes) - 1));
      const std::string_view oddity = oddities[static_cast<std::size_t>(dice.between(0, 5))];
      switch (dice.between(0, 4)) {
        case 0: bytes[at] = static_cast<char>(dice.between(0, 255)); break;
        case 1: bytes[at] = static_cast<char>(bytes[at] + dice.between(-2, 2)); break;
        case 2: bytes.replace(at, oddity.size(), oddity); break;
        case 3: bytes.replace(at, 1, oddity); break;
        default: bytes.erase(at, static_cast<std::size_t>(dice.between(1, 8)));
      }
    }
    return bytes;
  }

  /// -1 if the input was refused. Any exception but Error fails the test.
  static int outcomeOf(const Parser& parser, std::string_view bytes) {
    int readable = -1;
    (void)errorOf([&] { return readable = parser.run(bytes); });
    return readable;
  }

 private slots:
  void damagedInputIsReadOrRefusedAndNothingElse_data() {
    QTest::addColumn<std::size_t>("place");
    for (std::size_t place = 0; place < allParsers().size(); ++place)
      QTest::newRow(allParsers()[place].name.data()) << place;
  }
  void damagedInputIsReadOrRefusedAndNothingElse() {
    QFETCH(std::size_t, place);
    const Parser& parser = allParsers()[place];
    Dice dice(place);
    for (const std::string& seed : parser.seeds()) {
      const int whole = parser.run(seed);
      QVERIFY(whole > 0);
      int noticed = 0;
      for (std::size_t length = 0; length < seed.size(); ++length)
        noticed += outcomeOf(parser, seed.substr(0, length)) != whole ? 1 : 0;
      for (int round = 0; round < 1000; ++round) noticed += outcomeOf(parser, mutated(seed, dice)) != whole ? 1 : 0;
      QVERIFY(noticed > 100);
    }
  }
};

TDSCOPE_TEST(ParsersTest);

}  // namespace tdscope::test

#include "parsers_test.moc"
