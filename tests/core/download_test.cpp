#include "core/remote/download.h"

#include "core/base/file.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

/// Downloads from a server that does not play by the rules. Those from a sound one are tested with the commands.
class DownloadTest : public QObject {
  Q_OBJECT

  class Offering final : public Service {
   public:
    Offering(std::vector<StagedFile> files, std::string bytes) : m_files(std::move(files)), m_bytes(std::move(bytes)) {}

    std::any exchange(const Question& question, const Job& /*job*/, const OnAnyDraft& /*onDraft*/) override {
      if (question.request.type() == typeid(StagingRequest)) return Staging{{}, "/somewhere"};
      return question.request.type() == typeid(StagedFilesRequest) ? std::any(m_files) : std::any(m_bytes);
    }

   private:
    std::vector<StagedFile> m_files;
    std::string m_bytes;
  };

  static void fetch(const Destination& destination, std::vector<StagedFile> files, std::string bytes = "abc") {
    Download(throughLoopback(std::make_shared<Offering>(std::move(files), std::move(bytes))), destination, {})
        .fetch({});
  }

 private slots:
  void aSoundOfferArrives() {
    const Sandbox box;
    fetch({box / "out"}, {{"", true}, {"a", true}, {"a/b", false, 5, {{0, 1}, {3, 5}}}});
    QCOMPARE(readFile(box / "out/a/b"), std::string("a\0\0bc", 5));
  }

  void noNameLeadsOutOfTheDestination() {
    const Sandbox box;
    writeFile(box / "precious", "kept");
    for (const std::string& path :
         {box / "precious", box / "new", std::string("../../precious"), std::string("../../new"),
          std::string("a/../../../new"), std::string(".."), std::string(), std::string("a\0b", 3)})
      VERIFY_ERROR(fetch({box / "out"}, {{"", true}, {"a", true}, {path, false, 3, {{0, 3}}}}), "were not asked for");
    VERIFY_ERROR(fetch({box / "out", OutputKind::File}, {{"", true}}), "were not asked for");
    VERIFY_ERROR(fetch({box / "out", OutputKind::File}, {{""}, {"second"}}), "were not asked for");
    QCOMPARE(listFolder(box.path()), std::vector<std::string>{"precious"});
    COMPARE_TEXT(readFile(box / "precious"), "kept");
  }

  void sizesThatDoNotFitLeaveNothing() {
    const Sandbox box;
    const Destination file{box / "out", OutputKind::File};
    VERIFY_ERROR(fetch(file, {{"", false, 2, {{0, 3}}}}), "were not asked for");
    VERIFY_ERROR(fetch(file, {{"", false, 9, {{4, 6}, {0, 1}}}}), "were not asked for");
    VERIFY_ERROR(fetch(file, {{"", false, 9, {{0, 9}}}}), "the wrong number of bytes");
    VERIFY_ERROR(fetch(file, {{"", false, kMaxTensorBytes, {{0, kMaxTensorBytes}}}}), "free disk space allows only");
    QCOMPARE(listFolder(box.path()), std::vector<std::string>());
  }
};

TDSCOPE_TEST(DownloadTest);

}  // namespace tdscope::test

#include "download_test.moc"
