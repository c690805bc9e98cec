#include <hdf5.h>

#include <filesystem>

#include "core/actions/save_copy.h"
#include "core/open/open.h"
#include "tests/fuzz/sample_files.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class NeighboursTest : public QObject {
  Q_OBJECT

  DatasetPtr opened(const std::string& name, const std::string& content) {
    std::filesystem::remove(m_box / name);
    writeFile(m_box / name, content);
    return openDataset(m_box / name);
  }
  static std::vector<double> valuesAt(const DatasetPtr& dataset, const char* key, const char* index = "") {
    return realsOf(resolveValues(*dataset, {parseKey(key), index}));
  }

  /// 0, 1, 2, ... in the shape [5, 4, 3].
  static void addHdf5Dataset(hid_t group, const char* name, hid_t type, bool compressed) {
    const std::array<hsize_t, 3> shape{5, 4, 3};
    const std::array<hsize_t, 3> chunk{2, 3, 2};
    const hid_t space = H5Screate_simple(3, shape.data(), nullptr);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    QVERIFY(!compressed || (H5Pset_chunk(creation, 3, chunk.data()) >= 0 && H5Pset_deflate(creation, 1) >= 0));
    const hid_t dataset = H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    QVERIFY(H5Dwrite(dataset, H5T_NATIVE_INT32, H5S_ALL, H5S_ALL, H5P_DEFAULT, countingInts(60).data()) >= 0);
    for (const hid_t id : {dataset, creation, space}) H5Idec_ref(id);
  }

  Sandbox m_box;

 private slots:
  void npyInFortranOrderAndBigEndian() {
    const DatasetPtr fortran =
        opened("f.npy", npyOf("{'descr': '<i4', 'fortran_order': True, 'shape': (2, 3), }", countingInts(6)));
    QCOMPARE(valuesAt(fortran, "f"), (std::vector<double>{0, 2, 4, 1, 3, 5}));
    QVERIFY(resolveValues(*fortran, {{"f"}}).isMapped());
    const DatasetPtr big =
        opened("b.bin", npyOf("{'shape': (2L,), 'fortran_order': False, 'descr': '>u2'}", "\x01\x02\x03\x04"));
    QCOMPARE(valuesAt(big, "b", "::-1"), (std::vector<double>{0x0304, 0x0102}));
    VERIFY_CONTAINS(resolveValues(*big, {{"b"}}).storage().note, "big-endian");
    const DatasetPtr wide =
        opened("w.npy", npyOf("{'descr': '<f16', 'fortran_order': False, 'shape': (1,)}", countingInts(4)));
    QCOMPARE(wide->root.at({"w"}).kind(), NodeKind::Opaque);
  }

  void safetensorsRoundTripAndSayWhatTheyCannotHold() {
    TensorDict dict = steps();
    dict.set({"note"}, Value("hello"));
    VERIFY_ERROR(runCopy(*inMemory(dict), {{}, m_box / "x.safetensors"}), "safetensors cannot hold: note (value)");
    const Outcome outcome = runCopy(*inMemory(dict), {.destination = m_box / "x.safetensors", .allowsLoss = true});
    QVERIFY(losesData(outcome.plan.caveats.losses) && outcome.plan.contradictions().empty());
    const DatasetPtr grouped = openDataset(m_box / "x.safetensors", {}, {.groupDottedNames = true});
    QCOMPARE(valuesAt(grouped, "next/reward", "-1"), std::vector<double>{9});
    QCOMPARE(resolveValues(*grouped, {{"action"}}).storage().fileByteOffset % 8, 0);
    dict.set({"next.reward"}, counting({10}));
    VERIFY_ERROR(runCopy(*inMemory(dict), {{}, m_box / "y.safetensors"}), "the same as another");
  }

  void oneBadSafetensorLeavesTheRest() {
    const auto entry = [](const std::string& name, const std::string& shape, const std::string& offsets) {
      return "\"" + name + "\":{\"dtype\":\"I32\",\"shape\":" + shape + ",\"data_offsets\":" + offsets + "}";
    };
    const DatasetPtr dataset =
        opened("w", safetensorsOf("{" + entry("good", "[2]", "[4,12]") + "," + entry("outside", "[2]", "[8,16]") + "," +
                                      entry("huge", "[4294967296,4294967296]", "[0,0]") + "," +
                                      entry("uneven", "[2]", "[0,4]") + "}",
                                  countingInts(3)));
    QCOMPARE(valuesAt(dataset, "good"), (std::vector<double>{1, 2}));
    VERIFY_ERROR(valuesAt(dataset, "outside"), "/w: 8 bytes at offset 8 lie outside");
    VERIFY_ERROR(valuesAt(dataset, "huge"), "past the limit");
    VERIFY_ERROR(valuesAt(dataset, "uneven"), "do not span");
  }

  void shardsAreJoinedByTheirIndex() {
    const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n";
    writeFile(m_box / "model/1.safetensors",
              safetensorsOf(R"({"a":{"dtype":"I32","shape":[2],"data_offsets":[0,8]}})", countingInts(2)));
    writeFile(m_box / "model/2.safetensors", pointer);
    writeFile(m_box / "model/model.safetensors.index.json",
              R"({"weight_map":{"a":"1.safetensors","b":"2.safetensors","c":"../x.safetensors","d":"1.safetensors"}})");
    const DatasetPtr dataset = openDataset(m_box / "model");
    QCOMPARE(valuesAt(dataset, "a"), (std::vector<double>{0, 1}));
    VERIFY_ERROR(valuesAt(dataset, "b"), "2.safetensors: is a Git LFS pointer");
    VERIFY_ERROR(valuesAt(dataset, "c"), "outside its folder");
    VERIFY_ERROR(valuesAt(dataset, "d"), "lacks this tensor");
    VERIFY_ERROR(openDataset(m_box / "model/2.safetensors"), "Git LFS pointer");
  }

  void torchSaveKeepsStridesSharingAndStructure() {
    using namespace pickled;
    const DatasetPtr dataset = opened(
        "c.pt", torchFileOf(dict(
                    {{"views", list({tensor(1, {2, 3}, {1, 2}), tensor(20, {2, 2}, {0, 1}), tensor(20, {5}, {1})})},
                     {"epoch", integer(-7)},
                     {"batch", tensorDict({{"x", tensor(0, {4}, {6})}}, {4})}})));
    QCOMPARE(valuesAt(dataset, "views/0"), (std::vector<double>{1, 3, 5, 2, 4, 6}));
    QCOMPARE(valuesAt(dataset, "views/1"), (std::vector<double>{20, 21, 20, 21}));
    VERIFY_ERROR(valuesAt(dataset, "views/2"), "data/0: a tensor of shape [5] reaches outside its storage");
    QCOMPARE(resolveValues(*dataset, {{"views", "0"}}).source(), resolveValues(*dataset, {{"batch", "x"}}).source());
    COMPARE_TEXT(structureOf(dataset->root.at({"batch"})) + structureOf(dataset->root.at({"epoch"})),
                 "[] dict [4]\nx tensor [4] int32\n[] value -7\n");
  }

  void aPickledCallIsShownAndNeverMade() {
    using namespace pickled;
    const DatasetPtr dataset =
        opened("d.pt", torchFileOf(dict({{"x", call(name("os", "mkdir"), {text(m_box / "made")})},
                                         {"loop",
                                          "]q\x01h\x01"
                                          "a"}})));
    COMPARE_TEXT(dataset->root.at({"x"}).as<TensorDict>()->traits().objectClass, "os.mkdir");
    QVERIFY(!fileStatus(m_box / "made"));
    VERIFY_CONTAINS(dataset->root.at({"loop", "0"}).as<Opaque>()->description, "that holds it");
  }

  void aPickleThatUnfoldsWithoutEndIsRefused() {
    std::string doubling = "N";
    for (int level = 0; level < 60; ++level) doubling += "2\x86";
    VERIFY_ERROR(opened("e.pt", torchFileOf(doubling)), "past the limit");
  }

  void the2023FolderOpensAndIsUpgraded() {
    using namespace pickled;
    for (const std::string level : {"old/0/", "old/1/", "old/1/next/"}) {
      writeFile(m_box / (level + "meta.pt"), torchFileOf(dict({{"batch_size", size({2})}, {"device", "N"}})));
      writeFile(m_box / (level + "x.meta.pt"),
                torchFileOf(dict({{"shape", size({2})}, {"dtype", name("torch", "int32")}})));
      writeFile(m_box / (level + "x.memmap"), countingInts(2));
    }
    writeFile(m_box / "old/meta.pt", torchFileOf(dict({{"stack_dim", integer(1)}})));
    const DatasetPtr upgraded = runCopy(*openDataset(m_box / "old"), {{}, m_box / "new"}).result;
    QCOMPARE(valuesAt(upgraded, "x"), (std::vector<double>{0, 0, 1, 1}));
    QCOMPARE(valuesAt(upgraded, "1/next/x"), (std::vector<double>{0, 1}));
    std::filesystem::remove(m_box / "old/0/x.meta.pt");
    VERIFY_ERROR(valuesAt(openDataset(m_box / "old"), "0/x"), "x.meta.pt: is missing");
  }

  void aConsolidatedFileHasItsJaggedLeavesMapped() {
    const std::string json =
        R"({"cls":"TensorDict","non_tensors":{"task":["reach",[2]]},"cls_metadata":{"batch_size":[2]},"leaves":{)"
        R"("<NJT_VALUES>j":["torch.int32",[3,2],16,40,0],"<NJT_OFFSETS>j":["torch.int32",[3],4,16,0],"far":["torch.int8",[2],39,41,0]}})";
    const DatasetPtr dataset = opened("c.mmap", consolidatedOf(countingInts(10), json));
    QCOMPARE(valuesAt(dataset, "j", "1"), (std::vector<double>{8, 9}));
    QVERIFY(resolveValues(*dataset, {{"j"}}).isMapped() && dataset->root.at({"task"}).kind() == NodeKind::Value);
    VERIFY_ERROR(valuesAt(dataset, "far"), "lie outside");
  }

  void hdf5IsMappedWhereContiguousAndStreamedWhereChunked() {
    const hid_t file = H5Fcreate((m_box / "x.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t group = H5Gcreate2(file, "next", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    addHdf5Dataset(file, "plain", H5T_IEEE_F32LE, false);
    addHdf5Dataset(group, "packed", H5T_STD_I16BE, true);
    H5Lcreate_soft("/", group, "loop", H5P_DEFAULT, H5P_DEFAULT);
    H5Gclose(group);
    H5Fclose(file);

    DatasetPtr dataset = openDataset(m_box / "x.h5");
    QCOMPARE(dataset->dict().batchSize(), (Shape{5, 4, 3}));
    QVERIFY(resolveValues(*dataset, {{"plain"}}).isMapped() && valuesAt(dataset, "plain") == realsOf(counting({60})));
    VERIFY_ERROR(valuesAt(dataset, "next/loop"), "link back");
    const Tensor packed = resolveValues(*dataset, {{"next", "packed"}});
    for (const Range part : {Range{0, 60}, {7, 8}, {2, 53}, {12, 36}})
      QVERIFY(readRegion(packed, part) == readRegion(counting({60}, DType::Int16), part));
    writeFile(m_box / "cut.h5", readFile(m_box / "x.h5").substr(0, 900));
    VERIFY_ERROR(openDataset(m_box / "cut.h5"), "cut.h5: HDF5 cannot open the file: truncated");
  }
};

TDSCOPE_TEST(NeighboursTest);

}  // namespace tdscope::test

#include "neighbours_test.moc"
