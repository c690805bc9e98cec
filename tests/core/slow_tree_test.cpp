// Reading a memmap folder whose every call waits, as on a file server.

#include <pthread.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

#include "core/base/parallel.h"
#include "core/formats/memmap/memmap_reader.h"
#include "core/io/file_tree.h"
#include "core/open/open.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

/// Notes which threads call it, and about what.
class WaitingTree final : public FileTree {
 public:
  explicit WaitingTree(std::string top) : m_disk(std::move(top)) {}

  [[nodiscard]] std::string describe(const std::string& path) const override { return m_disk.describe(path); }
  [[nodiscard]] std::optional<FileStatus> status(const std::string& path) const override {
    return m_disk.status(wait(path));
  }
  [[nodiscard]] std::vector<std::string> list(const std::string& folder) const override {
    return m_disk.list(wait(folder));
  }
  [[nodiscard]] SourcePtr open(const std::string& path) const override {
    ++opened;
    return m_disk.open(wait(path));
  }
  [[nodiscard]] SourcePtr openFound(const std::string& path, const FileStatus& found) const override {
    return m_disk.openFound(path, found);
  }
  [[nodiscard]] std::string read(const std::string& path) const override { return m_disk.read(wait(path)); }
  [[nodiscard]] bool mayHaveLost(const std::string& path) const override { return m_disk.mayHaveLost(path); }

  std::function<void(const std::string&)> onCall;
  mutable std::atomic<int> opened{0};  ///< Each of these made the reader itself wait.
  mutable std::set<std::thread::id> callers;

 private:
  std::string wait(const std::string& path) const {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    const std::lock_guard lock(m_mutex);
    callers.insert(std::this_thread::get_id());
    if (onCall) onCall(path);
    return path;
  }

  DiskTree m_disk;
  mutable std::mutex m_mutex;
};

class SlowTreeTest : public QObject {
  Q_OBJECT

  /// Each of `folders` sub-dicts has ten leaves.
  static TensorDict manyLeaves(int folders) {
    TensorDict dict(DictTraits{{3}});
    for (int i = 0; i < 10 * folders; ++i)
      dict.set({"dict " + std::to_string(i / 10), "leaf " + std::to_string(i)}, counting({3}));
    return dict;
  }

  static TensorDict readThrough(const FileTree& tree, const Job& job = {}) {
    Dataset dataset;
    return readMemmapFolder(tree, "", dataset, job);
  }

 private slots:
  void theLeavesOfAllFoldersAreFoundAheadOfTheReader() {
    const Sandbox box;
    const DatasetPtr saved = save(manyLeaves(30), box / "data");
    const WaitingTree tree(box / "data");
    COMPARE_TEXT(structureOf(readThrough(tree)), structureOf(saved->root));
    QVERIFY(tree.opened < 8);
    QVERIFY(tree.callers.size() > 1);
  }

  void linksAndDamageAreReadAsOnAQuickDisk() {
    const Sandbox box;
    TensorDict dict = manyLeaves(6);
    dict.set({"kinds"}, everyKind());
    save(dict, box / "data");
    const auto folder = [&](int number) { return box / ("data/dict " + std::to_string(number)); };
    QVERIFY(std::filesystem::remove(folder(1) + "/leaf 10.memmap"));
    std::filesystem::resize_file(folder(1) + "/leaf 11.memmap", 1);
    QVERIFY(std::filesystem::remove(folder(2) + "/meta.json"));
    for (const auto& [number, target] : {std::pair{3, "."}, {4, "dict 5"}}) {
      std::filesystem::remove_all(folder(number));
      std::filesystem::create_directory_symlink(target, folder(number));
    }
    const TensorDict quick = openDataset(box / "data")->dict();
    const TensorDict slow = readThrough(WaitingTree(box / "data"));
    COMPARE_TEXT(structureOf(slow), structureOf(quick));
    for (const Key& key : std::vector<Key>{{"dict 1", "leaf 10"}, {"dict 1", "leaf 11"}, {"dict 2"}, {"dict 3"}})
      COMPARE_TEXT(Node(slow).at(key).as<Damaged>()->error, Node(quick).at(key).as<Damaged>()->error);
    const Key linked{"dict 4", "leaf 50"};
    COMPARE_TEXT(slow.tensor(linked).storage().file, quick.tensor(linked).storage().file);
  }

  void itCanBeCancelled() {
    const Sandbox box;
    save(manyLeaves(30), box / "data");
    const std::stop_source stop;
    WaitingTree tree(box / "data");
    tree.onCall = [&](const std::string& path) {
      if (path.starts_with("dict 9/")) stop.request_stop();
    };
    QVERIFY_THROWS_EXCEPTION(Cancelled, readThrough(tree, Job(stop.get_token())));
  }

  void itKeepsToOneThreadWhenToldTo() {
    const Sandbox box;
    const DatasetPtr saved = save(manyLeaves(3), box / "data");
    const WaitingTree tree(box / "data");
    const OnThisThreadOnly alone;
    COMPARE_TEXT(structureOf(readThrough(tree)), structureOf(saved->root));
    QCOMPARE(tree.callers, std::set{std::this_thread::get_id()});
  }

  void itNeedsNoNewThread() {
    const Sandbox box;
    const DatasetPtr saved = save(manyLeaves(3), box / "data");
    const WaitingTree tree(box / "data");
    pthread_attr_t usual;
    pthread_attr_t impossible;
    ::pthread_getattr_default_np(&usual);
    ::pthread_attr_init(&impossible);
    ::pthread_attr_setstacksize(&impossible, std::size_t{1} << 60U);
    ::pthread_setattr_default_np(&impossible);
    const TensorDict found = readThrough(tree);
    ::pthread_setattr_default_np(&usual);
    COMPARE_TEXT(structureOf(found), structureOf(saved->root));
    QCOMPARE(tree.callers, std::set{std::this_thread::get_id()});
  }
};

TDSCOPE_TEST(SlowTreeTest);

}  // namespace tdscope::test

#include "slow_tree_test.moc"
