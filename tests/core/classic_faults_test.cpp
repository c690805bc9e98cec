#include "core/check/check.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ClassicFaultsTest : public QObject {
  Q_OBJECT

  static constexpr std::int64_t kSteps = 240;

  /// A sound run in D4RL's layout, to be spoilt.
  struct Run {
    std::vector<float> actions = noise(1, 3);
    std::vector<float> observations = noise(2, 3);
    std::vector<float> rewards = noise(3, 1);
    std::vector<std::uint8_t> pixels = Dice(4).bytes(kSteps * kFrameBytes);
    std::string terminals = endsEvery(0);
    std::string timeouts = endsEvery(40);

    void freeze(Range steps) {
      for (std::int64_t step = steps.begin + 1; step < steps.end; ++step)
        std::copy_n(pixels.begin() + steps.begin * kFrameBytes, kFrameBytes, pixels.begin() + step * kFrameBytes);
    }
    void changeChannel(const std::function<float(float)>& change) {
      for (std::size_t i = 1; i < actions.size(); i += 3) actions[i] = change(actions[i]);
    }

    [[nodiscard]] QString problems() const {
      const TensorDict dict =
          groupOf({{"actions", tensorOf(actions, DType::Float32, Shape{kSteps, 3})},
                   {"observations", groupOf({{"state", tensorOf(observations, DType::Float32, Shape{kSteps, 3})},
                                             {"pixels", tensorOf(pixels, DType::UInt8, Shape{kSteps, 8, 8, 3})}})},
                   {"rewards", tensorOf(rewards, DType::Float32)},
                   {"terminals", digitsOf(terminals)},
                   {"timeouts", digitsOf(timeouts)}});
      QStringList listed;
      for (const Problem& problem : checkDataset(*inMemory(dict))) {
        if (problem.severity == Severity::Warning) listed << asText(formatKey(problem.key) + ": " + problem.message);
      }
      return listed.join('\n');
    }
  };
  static constexpr std::int64_t kFrameBytes = std::int64_t{8} * 8 * 3;

  static std::vector<float> noise(std::uint64_t seed, std::int64_t width) {
    Dice dice(seed);
    std::vector<float> values(static_cast<std::size_t>(kSteps * width));
    for (float& value : values) value = static_cast<float>(dice.normal());
    return values;
  }

  static std::string endsEvery(std::size_t length) {
    std::string flags(kSteps, '0');
    for (std::size_t end = length; length > 0 && end <= flags.size(); end += length) flags[end - 1] = '1';
    return flags;
  }

 private slots:
  void aSoundRunHasNone() { COMPARE_TEXT(Run().problems(), ""); }

  void aTimeLimitRecordedAsTermination() {
    Run run{.terminals = endsEvery(40), .timeouts = endsEvery(0)};
    VERIFY_CONTAINS(run.problems(), "terminals: 6 episodes are terminated at exactly 40 steps");
    run.terminals[79] = '0';  // one is longer, so 40 is no limit
    COMPARE_TEXT(run.problems(), "");
  }

  void aFrozenCameraWhereverItStarts() {
    for (std::int64_t start = 40; start <= 60; ++start) {
      Run run;
      run.freeze({start, start + 19});
      COMPARE_TEXT(run.problems(), "");
      run.freeze({start, start + 20});
      VERIFY_CONTAINS(run.problems(), "observations/pixels: the camera seems frozen in 1 episode");
      VERIFY_CONTAINS(run.problems(), "first at " + formatShape({start}));
    }
  }

  void aRobotAtRestIsNoFrozenCamera() {
    Run run;
    run.freeze({40, 80});
    std::fill_n(run.observations.begin() + 120, 120, 0.5F);
    COMPARE_TEXT(run.problems(), "");
  }

  void deadAndSaturatedDimensionsButNoGripper() {
    const auto with = [](const std::function<float(float)>& change) {
      Run run;
      run.changeChannel(change);
      return run.problems();
    };
    COMPARE_TEXT(with([](float) { return 0.25F; }), "actions: dead dimension 1 (always 0.25)");
    VERIFY_CONTAINS(with([](float x) { return std::clamp(10 * x, -1.0F, 1.0F); }),
                    "actions: saturated at the ends of its range in dimension 1 (9");
    COMPARE_TEXT(with([](float x) { return std::clamp(x, -1.0F, 1.0F); }), "");
    COMPARE_TEXT(with([](float x) { return x > 0 ? 1.0F : -1.0F; }), "");
    COMPARE_TEXT(with([](float x) { return std::max(x - 1.5F, 0.0F); }), "");
  }

  void nanOnlyOnDoneSteps() {
    Run run;
    run.rewards[39] = run.rewards[119] = std::nanf("");
    VERIFY_CONTAINS(run.problems(), "rewards: NaN only on done steps, 2 of them");
    run.rewards[5] = std::nanf("");
    COMPARE_TEXT(run.problems(), "");
  }

  void rootFlagsThatAreAllZeroGetNoNote() {
    TensorDict dict = steps();
    for (const char* name : {"done", "terminated", "truncated", "other"})
      dict.set({name}, fullTensor(DType::Bool, {10, 1}, 0));
    QStringList noted;
    for (const Problem& problem : checkDataset(*inMemory(dict))) {
      if (problem.key.size() == 1) noted << asText(problem.key[0]);
    }
    QCOMPARE(noted, QStringList{"other"});
  }
};

TDSCOPE_TEST(ClassicFaultsTest);

}  // namespace tdscope::test

#include "classic_faults_test.moc"
