#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QTreeWidget>

#include "core/actions/sample.h"
#include "core/open/open.h"
#include "core/views/pictures/picture_query.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_host.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"
#include "ui/common/theme.h"
#include "ui/panels/view_pane.h"

namespace tdscope::test {

class RemoteWindowTest : public WindowTest {
  Q_OBJECT

  static constexpr int kPatience = 60'000;

  [[nodiscard]] ui::View& view() { return *ui().find<ui::ViewPane>("mainPane")->view(); }
  [[nodiscard]] std::string far(const std::string& name) { return "far:" + (box() / name); }

  void open(const std::string& path) {
    ui().window().opener().open({path});
    WindowDriver::settle();
  }

  /// Waits for a prompt that holds `words`, and answers it without waiting for the login.
  void answerPrompt(const char* words, const char* button, const QString& secret = {}) {
    QTRY_VERIFY2_WITH_TIMEOUT(ui().text("promptText").contains(words),
                              qPrintable(ui().text("promptText") + ui().text("bannerText")), kPatience);
    QCOMPARE(ui().find("promptSecret")->isVisible(), !secret.isEmpty());
    QTest::keyClicks(ui().find("promptSecret"), secret);
    ui().find<QPushButton>(button)->click();
  }

  void refuseLogins() const { writeFile(*m_host / "down", ""); }
  void allowLogins() const { std::filesystem::remove(*m_host / "down"); }

  static TensorDict video() {
    TensorDict dict(DictTraits{{40}});
    dict.set({"pixels"},
             tensorOf(Dice(1).bytes(std::int64_t{40} * 128 * 128 * 3), DType::UInt8, Shape{40, 128, 128, 3}));
    return dict;
  }

  std::optional<TestHost> m_host;

 private slots:
  void everyViewDrawsWhatItDrawsLocally() {
    m_host.emplace();
    writeSample(box() / "buffer");
    const auto picturesOf = [&](const std::string& path) {
      open(path);
      QList<QImage> pictures;
      for (const Key& key : {Key{}, {"observation"}, {"pixels"}}) {
        workspace().select(0, key);
        WindowDriver::settle();
        for (const ui::ViewKind* kind : ui::allViews()) {
          if (kind->score(workspace().focus().subject) == 0) continue;
          ui().window().arrangement().chooseView(key, kind->name);
          WindowDriver::settle();
          pictures << (view().progress() == ui::Progress::Complete ? view().toImage() : QImage());
        }
      }
      workspace().close(0);
      return pictures;
    };
    (void)picturesOf(box() / "buffer");  // a view's first layout differs from its later ones
    const QList<QImage> local = picturesOf(box() / "buffer");
    const QList<QImage> remote = picturesOf(far("buffer"));
    QVERIFY(local.size() > 12 && !local.contains(QImage()));
    QCOMPARE(remote.size(), local.size());
    for (qsizetype i = 0; i < local.size(); ++i) QVERIFY2(remote[i] == local[i], qPrintable(QString::number(i)));
  }

  void theDialogListsHostsBrowsesAndRemembers() {
    m_host.emplace();
    const QByteArray home = qgetenv("HOME");
    const auto restoreHome = qScopeGuard([&] { qputenv("HOME", home); });
    qputenv("HOME", box().path().c_str());
    writeFile(box() / ".ssh/config", "Host far *.lab !no\n  User x\nInclude more/*\nInclude config\n");
    writeFile(box() / ".ssh/more/a", "# Host not\r\nHOST=\"gpu7\" # nor\r\n");
    save(steps(), *m_host / "home/runs/first");
    ui().click("welcomeRemote");
    auto* hosts = ui().find<QComboBox>("remoteHost");
    QVERIFY(hosts->count() == 2 && hosts->currentText() == "far" && hosts->itemText(1) == "gpu7");
    ui().enter("remotePrefix", "env A=1");
    QCOMPARE(ui().find<QTreeWidget>("remoteEntries")->topLevelItem(0)->text(0), "runs");
    ui().enter("remotePath", "~/nothing");
    VERIFY_CONTAINS(ui().text("browseNoticeText"), "No such file");
    ui().enter("remotePath", "~/runs");
    QCOMPARE(ui().find<QTreeWidget>("remoteEntries")->topLevelItem(0)->text(1), "dataset");
    ui().find<QTreeWidget>("remoteEntries")->setCurrentItem(ui().find<QTreeWidget>("remoteEntries")->topLevelItem(0));
    ui().click("acceptRemote");
    QVERIFY(ui().treeRow({"far:first", "action"}).isValid());
    QCOMPARE(ui().text("hostState"), "far: connected, through env A=1");
    QCOMPARE(m_host->logins().size(), 1);

    ui().restart();
    QTRY_VERIFY_WITH_TIMEOUT(!m_host->isServerRunning(), kPatience);
    ui().trigger("openRemote");
    auto* recent = ui().find<QListWidget>("remoteRecent");
    COMPARE_TEXT(recent->item(0)->text(), "far:" + (*m_host / "home/runs/first") + ", through env A=1");
    emit recent->itemActivated(recent->item(0));
    WindowDriver::settle();
    QCOMPARE(ui().text("hostState"), "far: connected, through env A=1");
  }

  void aOneTimeCodeIsAskedForOnceAndAnUploadIsOffered() {
    m_host.emplace();
    m_host->removeProgram();
    m_host->makeBundle(box() / "bundle");
    qputenv("TDSCOPE_BUNDLE", (box() / "bundle").c_str());
    const auto restore = qScopeGuard([] { qunsetenv("TDSCOPE_BUNDLE"); });
    qputenv("TDSCOPE_SSH",
            (R"sh([ "$("$SSH_ASKPASS" '(ana@far) <b>Code:')" = 'x y$z' ] && )sh" + m_host->sshCommand()).c_str());
    save(steps(), box() / "run");
    save(steps(), box() / "other");
    ui().window().opener().open({far("run")});
    answerPrompt("<b>Code:", "promptDecline", "unused");
    WindowDriver::settle();
    QVERIFY(workspace().count() == 0 && m_host->logins().isEmpty());

    ui().window().opener().open({far("run"), far("other")});
    answerPrompt("<b>Code:", "promptAgree", "x y$z");
    answerPrompt("Upload the portable one into", "promptAgree");
    WindowDriver::settle();
    QVERIFY(workspace().count() == 2 && m_host->logins().size() == 1 && m_host->installed().size() == 1);
  }

  void aNewHostKeyAndAPasswordAreAskedFor() {
    if (!TestHost::usesRealSsh()) QSKIP("it needs the sshd of scripts/test-ssh");
    m_host.emplace();
    const std::string knownHosts = box() / "known_hosts";
    qputenv("TDSCOPE_SSH",
            (m_host->sshCommand() + " -o PubkeyAuthentication=no -o UserKnownHostsFile=" + knownHosts).c_str());
    save(steps(), box() / "run");
    ui().window().opener().open({far("run")});
    answerPrompt("fingerprint is SHA256:", "promptDecline");
    WindowDriver::settle();
    QVERIFY(workspace().count() == 0 && !fileStatus(knownHosts));

    ui().window().opener().open({far("run")});
    answerPrompt("fingerprint is SHA256:", "promptAgree");
    answerPrompt("password:", "promptAgree", "wrong");
    answerPrompt("password:", "promptAgree", qEnvironmentVariable("TDSCOPE_TEST_PASSWORD"));
    WindowDriver::settle();
    QCOMPARE(workspace().count(), 1);

    // A key that has changed is refused, and nothing is asked.
    ui().restart();
    const QString host = asText(readFile(knownHosts)).section(' ', 0, 0);
    writeFile(knownHosts,
              host.toStdString() + " " + readFile(qEnvironmentVariable("TDSCOPE_TEST_OTHER_KEY").toStdString()));
    open(far("run"));
    VERIFY_CONTAINS(ui().text("bannerText"), "Host key verification failed");
  }

  void actionsHappenOnTheHostAndDownloadsComeHere() {
    m_host.emplace();
    save(steps(), box() / "run");
    open(far("run"));
    ui().trigger("createLike");
    ui().type("destination", "~/blank");
    ui().click("runAction");
    VERIFY_CONTAINS(ui().text("planSummaryText"), "It is at far:" + (*m_host / "home/blank"));
    ui().click("cancelAction");
    QVERIFY(ui().treeRow({"far:blank"}).isValid());

    ui().clickRow({"far:run", "action"});
    ui().type("indexEdit", "2:5");
    ui().trigger("exportValues");
    ui().answerFileDialog("exportDialog", box() / "action.csv");
    COMPARE_TEXT(readFile(box() / "action.csv"), "2\n3\n4\n");
    ui().trigger("showInFolder");
    VERIFY_CONTAINS(ui().text("bannerText"), "on another machine: " + far("run"));

    ui().trigger("findRows");
    ui().enter("findExpression", "action > 7");
    ui().click("saveFound");
    ui().choose("savePlace", "Download to this machine");
    ui().type("destination", asText(box() / "found"));
    ui().click("saveRows");
    QCOMPARE(realsOf(resolveValues(*openDataset(box() / "found"), {{"action"}})), (std::vector<double>{8, 9}));

    ui().trigger("saveCopy");
    ui().choose("savePlace", "Download to this machine");
    ui().type("destination", asText(box() / "part.tdz"));
    ui().click("runAction");
    VERIFY_CONTAINS(ui().text("planSummaryText"), "Downloaded 1 leaf. It is at " + (box() / "part.tdz"));
    ui().click("cancelAction");
    QVERIFY(!workspace().focus().dataset->isRemote());
    ui().trigger("compare");
    ui().click("runCompare");
    VERIFY_CONTAINS(ui().text("differencesSummary"), "Bring one, or a slice of it, to the other");
    QTRY_COMPARE_WITH_TIMEOUT(listFolder(*m_host / "tmp"), std::vector<std::string>(), kPatience);
  }

  void followingLiveSeesTheHostsWrites() {
    m_host.emplace();
    save(steps(), box() / "run");
    open(far("run/action.memmap"));
    ui().trigger("followLive");
    patchFile(box() / "run/action.memmap", 0, bytesOf(std::vector<std::int64_t>{77}));
    QTRY_COMPARE_WITH_TIMEOUT(ui().cell("valuesTable", 0, 0), "77", kPatience);
  }

  void playbackIsCompressedAndAPausedFrameIsExact() {
    m_host.emplace();
    const DatasetPtr dataset = save(video(), box() / "video");
    open(far("video/pixels.memmap"));
    QSet<QRgb> seen;
    const QObject listener;
    connect(&view(), &ui::View::progressed, &listener, [&] {
      if (view().progress() == ui::Progress::Lossy) seen << view().toImage().pixel(5, 5);
    });
    ui().find<QAbstractButton>("play")->click();
    QTRY_VERIFY_WITH_TIMEOUT(seen.size() > 20, kPatience);
    ui().click("play");
    const std::int64_t row = workspace().position(workspace().focus().subject.rows);
    const Pixels exact = queryPicture(*dataset, {.selection = {{"pixels"}}, .frames = {row, row + 1}}, {}).pixels;
    QVERIFY(view().progress() == ui::Progress::Complete);
    const QImage shownFrame = view().toImage();
    QVERIFY(std::memcmp(shownFrame.constBits(), exact.argb.data(), exact.argb.size() * sizeof(QRgb)) == 0);
  }

  void aLostConnectionKeepsThePictureAndComesBackToTheSameSelection() {
    m_host.emplace();
    qputenv("TDSCOPE_SSH", ("[ ! -e " + (*m_host / "down") + " ] && " + m_host->sshCommand()).c_str());
    save(steps(), box() / "run");
    open(far("run"));
    ui().trigger("moveToDevice");
    ui().find<QComboBox>("device")->setCurrentIndex(ui().find<QComboBox>("device")->findData("ram"));
    ui().click("runAction");
    ui().click("cancelAction");
    ui().clickRow({"far:run", "observation"});
    ui().type("indexEdit", ":, 1");
    ui().clickTab("Line");
    ui().enter("rowEdit", "6");
    QCOMPARE(workspace().count(), 2);

    refuseLogins();
    m_host->cutTheLink();
    QTRY_COMPARE_WITH_TIMEOUT(ui().text("hostState"), "far: reconnecting…", kPatience);
    VERIFY_CONTAINS(ui().text("bannerText"), "The connection to far was lost");
    plot()->xAxis->setRange(1, 7);
    WindowDriver::settle();
    QVERIFY(plot()->isVisible() && isPainted(ui::seriesColour(0), pixelAt(3, 10)));
    QCOMPARE(ui().text("viewProgress"), "Offline");
    QTRY_VERIFY_WITH_TIMEOUT(!m_host->isServerRunning(), kPatience);

    allowLogins();
    QTRY_COMPARE_WITH_TIMEOUT(ui().text("hostState"), "far: connected", kPatience);
    WindowDriver::settle();
    VERIFY_CONTAINS(ui().text("bannerText"), "was only in that host's memory, and is gone");
    QVERIFY(workspace().count() == 1 && workspace().focus().dataset->service()->isConnected());
    QVERIFY(ui().text("focusTitle") == "run / observation" && ui().text("indexEdit") == ":, 1" &&
            ui().text("rowEdit") == "6");
    QVERIFY(ui().text("statMax") == "28" && ui().text("viewProgress").isEmpty());
    QCOMPARE(plot()->xAxis->range(), QCPRange(1, 7));
  }

  void aRefusedLoginIsNotTriedAgainUnasked() {
    m_host.emplace();
    qputenv("TDSCOPE_SSH",
            ("[ ! -e " + (*m_host / "down") + " ] || { echo Permission denied >&2; exit; }; " + m_host->sshCommand())
                .c_str());
    save(steps(), box() / "run");
    open(far("run"));
    refuseLogins();
    m_host->cutTheLink();
    QTRY_COMPARE_WITH_TIMEOUT(ui().text("hostState"), "far: not connected", kPatience);
    VERIFY_CONTAINS(ui().text("bannerText"), "Permission denied");
    allowLogins();
    ui().click("reconnect");
    QTRY_COMPARE_WITH_TIMEOUT(ui().text("hostState"), "far: connected", kPatience);
  }
};

TDSCOPE_TEST(RemoteWindowTest);

}  // namespace tdscope::test

#include "remote_window_test.moc"
