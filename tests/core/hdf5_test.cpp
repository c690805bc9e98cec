#include <hdf5.h>

#include "core/analysis/statistics.h"
#include "core/dict/node_text.h"
#include "core/episodes/live/live.h"
#include "core/open/open.h"
#include "tests/fuzz/sample_stores.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class Hdf5Test : public QObject {
  Q_OBJECT

  /// Closes what it is given when the file is done.
  class Writer {
   public:
    explicit Writer(const std::string& path)
        : m_file(own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT))) {}
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer() {
      for (const hid_t id : m_ids) H5Idec_ref(id);
    }

    hid_t own(hid_t id) { return m_ids.emplace_back(id); }
    hid_t space(const std::vector<hsize_t>& shape) {
      return own(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
    }
    hid_t chunked(const std::vector<hsize_t>& chunk) {
      const hid_t creation = own(H5Pcreate(H5P_DATASET_CREATE));
      H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data());
      return creation;
    }
    hid_t add(const char* name, hid_t type, const std::vector<hsize_t>& shape, hid_t creation, const void* values) {
      const hid_t dataset = own(H5Dcreate2(m_file, name, type, space(shape), H5P_DEFAULT, creation, H5P_DEFAULT));
      if (values != nullptr) H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
      return dataset;
    }

   private:
    std::vector<hid_t> m_ids;
    hid_t m_file;
  };

  Sandbox m_box;

 private slots:
  void ourDecodersAgreeWithTheLibrarysFilters() {
    Dice dice(1);
    for (int round = 0; round < 32; ++round) {
      const auto sizeUpTo = [&](std::int64_t most) { return static_cast<hsize_t>(dice.between(1, most)); };
      const std::vector<hsize_t> shape{sizeUpTo(300), sizeUpTo(30)};
      const hid_t type =
          std::array{H5T_STD_U8LE, H5T_STD_I16LE, H5T_STD_I32LE, H5T_STD_I64LE}[static_cast<std::size_t>(round / 8)];
      const std::vector<std::uint8_t> values =
          dice.bytes(static_cast<std::int64_t>(shape[0] * shape[1] * H5Tget_size(type)));
      const std::string path = m_box / std::to_string(round);
      {
        Writer file(path);
        const hid_t creation = file.chunked(
            {sizeUpTo(static_cast<std::int64_t>(shape[0])), sizeUpTo(static_cast<std::int64_t>(shape[1]))});
        if (round % 2 == 1) H5Pset_shuffle(creation);
        if (round / 2 % 2 == 1) H5Pset_deflate(creation, 1);
        if (round / 4 % 2 == 1) H5Pset_fletcher32(creation);
        file.add("x", type, shape, creation, values.data());
      }
      QCOMPARE(valuesOf<std::uint8_t>(resolveValues(*openDataset(path), {{"x"}})), values);
    }
  }

  void chunksMayBeMissingUnfilteredOrBroken() {
    {
      Writer file(m_box / "sparse.h5");
      const hid_t creation = file.chunked({100});
      H5Pset_filter(creation, 32000, H5Z_FLAG_OPTIONAL, 0, nullptr);
      const std::array<std::string, 3> chunks{encodedBy("lzf", countingInts(100)), countingInts(100), "\xff\xff"};
      for (const char* name : {"sound", "broken"}) {
        const hid_t dataset = file.add(name, H5T_STD_I32LE, {1'000'000'000'000}, creation, nullptr);
        for (std::size_t i = 0; i < (name == std::string("sound") ? 2U : 3U); ++i) {
          const hsize_t corner = 5000 * i;
          H5Dwrite_chunk(dataset, H5P_DEFAULT, i == 1 ? 1 : 0, &corner, chunks[i].size(), chunks[i].data());
        }
      }
    }
    const DatasetPtr dataset = openDataset(m_box / "sparse.h5");
    const Statistics stats = computeStatistics(resolveValues(*dataset, {{"sound"}}));
    QCOMPARE(stats.count - stats.zeros, 198);
    QCOMPARE(realsOf(resolveValues(*dataset, {{"broken"}, "[99, 100, 5099]"})), (std::vector<double>{99, 0, 99}));
    VERIFY_ERROR(computeStatistics(resolveValues(*dataset, {{"broken"}})),
                 "sparse.h5: /broken: the chunk at [10000]: its LZF");
  }

  void onePlainChunkIsMapped() {
    {
      Writer file(m_box / "one.h5");
      file.add("x", H5T_STD_I32LE, {4, 3}, file.chunked({4, 3}), countingInts(12).data());
    }
    const Tensor values = resolveValues(*openDataset(m_box / "one.h5"), {{"x"}});
    QVERIFY(values.isMapped() && realsOf(values) == realsOf(counting({12})));
  }

  void stringsAndSequencesGoByRow() {
    std::array<std::int32_t, 3> numbers{4, 5, 6};
    const std::array<hvl_t, 3> rows{{{3, numbers.data()}, {0, nullptr}, {1, numbers.data()}}};
    const std::array<const char*, 3> words{"lift", "", "drop"};
    {
      Writer file(m_box / "rows.h5");
      const hid_t text = file.own(H5Tcopy(H5T_C_S1));
      H5Tset_size(text, H5T_VARIABLE);
      const hid_t sequence = file.own(H5Tvlen_create(H5T_STD_I32LE));
      const hid_t compact = file.own(H5Pcreate(H5P_DATASET_CREATE));
      H5Pset_layout(compact, H5D_COMPACT);
      file.add("compact", sequence, {3}, compact, rows.data());
      file.add("chunked", sequence, {3}, file.chunked({2}), rows.data());
      const hid_t task = file.add("task", text, {3}, file.chunked({1}), words.data());
      H5Awrite(file.own(H5Acreate2(task, "rows", sequence, file.space({3}), H5P_DEFAULT, H5P_DEFAULT)), sequence,
               rows.data());
    }
    const DatasetPtr dataset = openDataset(m_box / "rows.h5");
    for (const char* name : {"compact", "chunked"}) {
      QCOMPARE(dataset->root.at({name}).as<Jagged>()->sizes(), (std::vector<std::int64_t>{3, 0, 1}));
      QCOMPARE(realsOf(resolveValues(*dataset, {{name}})), (std::vector<double>{4, 5, 6, 4}));
    }
    const Node last = resolve(*dataset, {{}, "2"}).at({"task"});
    COMPARE_TEXT(oneLineText(last) + last.attributes()->dump(), "drop{\"rows\":[[4,5,6],[],[4]]}");
  }

  void followingSeesAChunkThatIsWrittenInPlace() {
    const std::string path = m_box / "live.h5";
    {
      Writer file(path);
      file.add("x", H5T_STD_I32LE, {4}, file.chunked({2}), countingInts(4).data());
    }
    const DatasetPtr shown = openDataset(path);
    const LiveState state = pollLive(*shown, {"x"}, {}, {}).state;
    QVERIFY(!pollLive(*shown, {"x"}, state, {}).changed);
    patchFile(path, static_cast<std::int64_t>(readFile(path).rfind(countingInts(4).substr(8))), "\x09");
    const DatasetPtr fresh = pollLive(*shown, {"x"}, state, {}).changed;
    QVERIFY(fresh);
    QCOMPARE(realsOf(resolveValues(*fresh, {{"x"}})), (std::vector<double>{0, 1, 9, 3}));
  }
};

TDSCOPE_TEST(Hdf5Test);

}  // namespace tdscope::test

#include "hdf5_test.moc"
