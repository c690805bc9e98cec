#include <QDialog>
#include <QLineEdit>
#include <QProcess>
#include <QStandardPaths>
#include <QToolButton>

#include "tests/support/fixtures.h"
#include "tests/support/test_host.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"

namespace tdscope::test {

class RemoteSlurmTest : public WindowTest {
  Q_OBJECT

  static QString queuedJobs() {
    QProcess squeue;
    squeue.start("squeue", {"--noheader"});
    return squeue.waitForFinished() ? squeue.readAllStandardOutput() : "squeue failed";
  }

 private slots:
  void aLongScanMovesToTheClusterAndIsCancelledThere() {
    constexpr int kPatience = 60'000;
    if (!qEnvironmentVariableIsSet("SLURM_CONF")) QSKIP("scripts/test-slurm runs this");
    const TestHost host;
    for (const char* program : {"sbatch", "squeue", "scancel"})
      QVERIFY(QFile::link(QStandardPaths::findExecutable(program), asText(host / "bin/") + program));
    // A sum with a hole is no hole, so this takes longer to scan than any test.
    writeFile(box() / "data/meta.json", "{\"x\":{\"dtype\":\"torch.uint8\",\"shape\":[1000000000000]},\"shape\":[]}");
    writeSparseFile(box() / "data/x.memmap", 1'000'000'000'000);
    ui().window().opener().open({"far:" + (box() / "data")});
    WindowDriver::settle();
    QVERIFY(!ui().find("scanOnSlurm")->isVisible());
    ui().window().opener().reopen({.derived = {"y = x + 0.1"}});
    QTRY_VERIFY_WITH_TIMEOUT(ui().find("scanOnSlurm")->isVisible(), kPatience);

    ui().find<QToolButton>("scanOnSlurm")->click();
    ui().find<QLineEdit>("slurmArguments")->setText("--hold");
    ui().find<QDialog>("slurmDialog")->accept();
    QTRY_VERIFY2_WITH_TIMEOUT(ui().text("jobQueue").endsWith(": 8 pending (JobHeldUser), 0 of 8 done"),
                              qPrintable(ui().text("jobQueue")), kPatience);
    QVERIFY(!ui().find("scanOnSlurm")->isVisible());
    VERIFY_CONTAINS(queuedJobs(), "tdscope");

    ui().find<QToolButton>("cancelJob")->click();
    WindowDriver::settle();
    QTRY_COMPARE_WITH_TIMEOUT(queuedJobs(), QString(), kPatience);
  }
};

TDSCOPE_TEST(RemoteSlurmTest);

}  // namespace tdscope::test

#include "remote_slurm_test.moc"
