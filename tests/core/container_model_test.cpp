#include "core/container/apply.h"
#include "core/container/assign.h"
#include "core/container/batch.h"
#include "core/container/listing.h"
#include "core/container/restructure.h"
#include "core/container/stacking.h"
#include "core/tensor/copy.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ContainerModelTest : public QObject {
  Q_OBJECT

  /// The container at its most naive: each leaf's values by whole key, all of shape [rows, columns, 2].
  struct Model {
    std::int64_t rows = 3;
    std::int64_t columns = 2;
    std::map<Key, std::vector<double>> leaves;

    /// Returns false, and changes nothing, if a leaf is in the way.
    bool set(const Key& key, const std::vector<double>& values) {
      if (std::ranges::any_of(leaves, [&](const auto& leaf) { return leaf.first != key && isWithin(key, leaf.first); }))
        return false;
      erase(key);
      leaves[key] = values;
      return true;
    }
    void erase(const Key& key) {
      std::erase_if(leaves, [&](const auto& leaf) { return isWithin(leaf.first, key); });
    }
    void keepRows(const IndexList& picked) {
      for (auto& [key, values] : leaves) {
        std::vector<double> kept;
        for (const std::int64_t row : picked)
          kept.insert(kept.end(), values.begin() + row * columns * 2, values.begin() + (row + 1) * columns * 2);
        values = kept;
      }
      rows = std::ssize(picked);
    }
  };

  static bool agree(const TensorDict& dict, const Model& model) {
    const ListOptions leaves{.recursive = true, .leavesOnly = true};
    const auto listed = items(dict, leaves);
    const auto names = keys(dict, leaves);
    const auto held = values(dict, leaves);
    std::map<Key, std::vector<double>> found;
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const Key key = toKey(listed[i].key);
      const Tensor tensor = dict.tensor(key);
      found[key] = realsOf(tensor);
      if (key != toKey(names[i]) || !dict.containsLeaf(key) || tensor.shape() != Shape{model.rows, model.columns, 2} ||
          realsOf(*held[i]->values()) != found[key] || realsOf(*listed[i].value->values()) != found[key])
        return false;
    }
    return found == model.leaves && dict.batchSize() == Shape{model.rows, model.columns};
  }

  /// Does the same random things to a dict and to the model.
  class Walk {
   public:
    explicit Walk(std::uint64_t seed) : m_dice(seed) {}

    TensorDict dict{{3, 2}, {}};
    Model model;

    void changeKeys() {
      const Key key = anyKey();
      const std::vector<double> values = noise();
      switch (m_dice.between(0, 7)) {
        case 0: return dict.erase(key), model.erase(key);
        case 1: return dict = exclude(dict, {key}), model.erase(key);
        case 2: return selectAllBut(key);
        case 3: return renameALeaf(key);
        case 4: return updateAt(key, values);
        default: QCOMPARE(errorOf([&] { dict.set(key, leafOf(values)); }).empty(), model.set(key, values));
      }
    }

    void changeValues() {
      if (model.leaves.empty()) return;
      const Key key = aLeaf();
      const TensorDict before = std::exchange(dict, clone(dict));
      const Model modelBefore = model;
      switch (m_dice.between(0, 2)) {
        case 0: setInPlace(dict, key, leafOf(model.leaves[key] = noise())); break;
        case 1:
          dict = (dict + contiguous(dict)) / 2 - 1;
          for (auto& leaf : model.leaves) std::ranges::for_each(leaf.second, [](double& value) { --value; });
          break;
        default:  // from itself, so that what is read and what is written overlap
          assign(dict, {Slice{1}}, dict[{Slice{0, -1}}]);
          for (auto& leaf : model.leaves) std::shift_right(leaf.second.begin(), leaf.second.end(), model.columns * 2);
      }
      QVERIFY(agree(before, modelBefore));
    }

    void changeForm() {
      const auto along = static_cast<std::size_t>(m_dice.between(0, 1));
      switch (m_dice.between(0, 6)) {
        case 0: dict = lazyStack(unbind(dict, along), along); break;
        case 1: dict = stack(unbind(withoutEmptyDicts(), along), along); break;
        case 2: dict = withoutEmptyDicts(); break;
        case 3:
          dict = reshape(withoutEmptyDicts(), {model.columns, -1});
          std::swap(model.rows, model.columns);
          break;
        case 4: {
          IndexList picked(static_cast<std::size_t>(m_dice.between(2, 4)));
          for (std::int64_t& row : picked) row = m_dice.between(0, model.rows - 1);
          dict = dict[Index{picked}];
          model.keepRows(picked);
          break;
        }
        default:
          if (model.rows < 3) break;
          dict = split(dict, std::array<std::int64_t, 2>{model.rows - 2, 2}, 0).back();
          model.keepRows({model.rows - 2, model.rows - 1});
      }
    }

   private:
    Key anyKey() {
      // Numbers, which are also the names of a lazy stack's members. Twelve, so that a dict outgrows a search in order.
      Key key{std::to_string(m_dice.between(0, 11))};
      while (m_dice.between(0, 1) == 0) key.push_back(std::to_string(m_dice.between(0, 1)));
      return key;
    }
    Key aLeaf() { return std::next(model.leaves.begin(), m_dice.between(0, std::ssize(model.leaves) - 1))->first; }
    std::vector<double> noise() {
      std::vector<double> values(static_cast<std::size_t>(model.rows * model.columns * 2));
      for (double& value : values) value = static_cast<double>(m_dice.between(-99, 99));
      return values;
    }
    [[nodiscard]] Tensor leafOf(const std::vector<double>& values) const {
      return tensorOf(values, DType::Float64, Shape{model.rows, model.columns, 2});
    }
    [[nodiscard]] TensorDict withoutEmptyDicts() const { return unflattenKeys(flattenKeys(dict, "::"), "::"); }

    void selectAllBut(const Key& key) {
      model.erase(key);
      std::vector<Key> rest{{"absent"}};
      for (const auto& leaf : model.leaves) rest.push_back(leaf.first);
      dict = select(dict, rest, IfAbsent::Ignore);
    }
    void renameALeaf(const Key& to) {
      if (model.leaves.empty()) return;
      const Key from = aLeaf();
      Model renamed = model;
      renamed.erase(from);
      const bool works = renamed.set(to, model.leaves[from]);
      QCOMPARE(errorOf([&] { rename(dict, from, to); }).empty(), works);
      if (works) model = renamed;
    }
    void updateAt(const Key& key, const std::vector<double>& values) {
      TensorDict other({model.rows, model.columns}, {});
      other.set(key, leafOf(values));
      update(dict, other);
      std::erase_if(model.leaves, [&](const auto& leaf) { return isWithin(key, leaf.first); });
      model.set(key, values);
    }

    Dice m_dice;
  };

 private slots:
  void randomOperationsAgreeWithTheModel() {
    std::size_t mostLeaves = 0;
    for (std::uint64_t seed = 0; seed < 25; ++seed) {
      Walk walk(seed);
      for (int step = 0; step < 150; ++step) {
        step % 5 == 3 ? walk.changeValues() : (step % 5 == 4 ? walk.changeForm() : walk.changeKeys());
        QVERIFY2(agree(walk.dict, walk.model), qPrintable(QString("seed %1, step %2").arg(seed).arg(step)));
        mostLeaves = std::max(mostLeaves, walk.model.leaves.size());
      }
    }
    QVERIFY(mostLeaves > 12);
  }
};

TDSCOPE_TEST(ContainerModelTest);

}  // namespace tdscope::test

#include "container_model_test.moc"
