#include "core/views/pictures/picture_query.h"
#include "core/views/record_query.h"
#include "core/views/subject.h"
#include "tests/fuzz/sample_stores.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class EncodedPicturesTest : public QObject {
  Q_OBJECT

  /// The same files as the rows of "jagged", and of "padded".
  static DatasetPtr framesOf(const std::vector<std::string>& files) {
    constexpr std::int64_t kRowBytes = 1000;
    std::vector<Tensor> components;
    std::string padded;
    for (const std::string& file : files) {
      components.emplace_back(sourceOf(file), DType::UInt8, Shape{std::ssize(file)});
      padded += file + std::string(kRowBytes - file.size(), '\0');
    }
    return inMemory(TensorDict({std::ssize(files)},
                               {{"jagged", Jagged::of(components, DType::UInt8, 1)},
                                {"padded", Tensor(sourceOf(padded), DType::UInt8, Shape{std::ssize(files), kRowBytes})},
                                {"numbers", counting({std::ssize(files), kRowBytes}, DType::UInt8)}}));
  }

 private slots:
  void eachRowIsDecodedByItself() {
    const DatasetPtr dataset =
        framesOf({pngOf(4, 6, "\x10\x20\x30"), jpegOf(8, 16, "\x80\x80\x80"), pngOf(4, 6, "abc").substr(0, 70)});
    QVERIFY(!describeWithPictures(*dataset, {{"numbers"}}).holdsEncodedPictures);
    for (const char* name : {"jagged", "padded"}) {
      const Subject subject = describeWithPictures(*dataset, {{name}});
      QVERIFY(subject.holdsEncodedPictures && subject.tableRows.linked && subject.tableRows.count == 3);
      const auto drawn = [&](std::int64_t first, std::int64_t end) {
        return queryPicture(*dataset, {.selection = {{name}}, .frames = {first, end}});
      };
      QCOMPARE(drawn(0, 1).pixels.argb, std::vector<std::uint32_t>(24, 0xFF102030));
      QCOMPARE(drawn(1, 2).pixels.argb, std::vector<std::uint32_t>(128, 0xFF808080));
      VERIFY_ERROR(drawn(2, 3), "row 2: its PNG cannot be decoded");
      const Picture sheet = drawn(0, 3);
      QVERIFY(sheet.tilesShown == 3 && sheet.tileWidth == 17 && sheet.pixels.argb.front() == 0xFF102030);
      QCOMPARE(queryPicture(*dataset, {.selection = {{name}, "1"}}).pixels.width, 16);
      QCOMPARE(queryPixel(*dataset, {{.selection = {{name}}}, {0, 1, 1}}),
               (std::vector<std::string>{"16", "32", "48"}));
    }
    QCOMPARE(queryRecord(*dataset, {{}, 1}, {}).fields.at(0).picture->pixels.height, 8);
  }
};

TDSCOPE_TEST(EncodedPicturesTest);

}  // namespace tdscope::test

#include "encoded_pictures_test.moc"
