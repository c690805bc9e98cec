
#include <future>

#include "core/dict/cataloguing.h"
#include "core/platform/process.h"
#include "core/service/snapshot.h"
#include "core/service/wire/remote_service.h"
#include "core/vocabulary/requests/diff.h"
#include "core/vocabulary/requests/entries.h"
#include "core/vocabulary/requests/summaries.h"
#include "tests/support/fixtures.h"
#include "tests/support/made_dataset.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

/// What the tests of the window and the command line, which also run through the loopback, cannot see of the wire.
class ServiceTest : public QObject {
  Q_OBJECT

  using Script = std::function<std::any(const Job&, const OnAnyDraft&)>;

  class ScriptedService final : public Service {
   public:
    explicit ScriptedService(Script script) : m_script(std::move(script)) {}
    std::any exchange(const Question& /*question*/, const Job& job, const OnAnyDraft& onDraft) override {
      return m_script(job, onDraft);
    }

   private:
    Script m_script;
  };

  static ServicePtr remoteThat(Script script) {
    return throughLoopback(std::make_shared<ScriptedService>(std::move(script)));
  }

  static Snapshot remotely(DatasetPtr dataset) {
    const MadeDataset made(std::move(dataset), throughLoopback);
    return {made.service, made.opened};
  }

  static std::pair<std::shared_ptr<Channel>, std::shared_ptr<Channel>> joinedChannels() {
    std::array<int, 2> there{};
    std::array<int, 2> back{};
    if (!platform::makePipe(there) || !platform::makePipe(back)) qFatal("no pipe");
    return {std::make_shared<Channel>(back[0], there[1]), std::make_shared<Channel>(there[0], back[1])};
  }

 private slots:
  void aCatalogOfEveryKindOfNodeArrivesWhole() {
    const DatasetPtr dataset = inMemory(everyKind());
    const CatalogOptions options{.withContent = true};
    const Catalog sent = catalogOf(dataset->root, options);
    const Catalog arrived = remotely(dataset).ask(CatalogRequest{.options = options});
    COMPARE_TEXT(structureOf(arrived), structureOf(sent));
    for (std::size_t place = 0; place < sent.entries.size(); ++place) {
      COMPARE_TEXT(arrived.detailsOf(place).content.dump(), sent.detailsOf(place).content.dump());
      QCOMPARE(arrived.nearest(sent.keyOf(place)), sent.nearest(sent.keyOf(place)));
    }
  }

  void numbersAndBytesThatTextWouldLoseArriveExactly() {
    const std::string notUtf8("\xff\0x", 3);
    TensorDict dict;
    dict.set({notUtf8}, tensorOf<std::uint64_t>({UINT64_MAX, UINT64_MAX - 1}, DType::UInt64));
    dict.set({"reals"}, tensorOf<double>({NAN, -0.0}, DType::Float64));
    const Snapshot dataset = remotely(inMemory(dict));
    QCOMPARE(std::get<std::uint64_t>(dataset.ask(StatisticsRequest{{{notUtf8}}}).finite->min), UINT64_MAX - 1);
    const Json reals = dataset.ask(ValuesRequest{{{"reals"}}});
    const Json::Array& items = *reals.as<Json::Array>();
    QVERIFY(std::isnan(*items[0].as<double>()) && std::signbit(*items[1].as<double>()));
  }

  void anErrorKeepsItsKindFileAndKey() {
    const auto fail = [](const Job&, const OnAnyDraft&) -> std::any {
      throw Error(ErrorKind::Refused, "no", "f", "k");
    };
    try {
      (void)remoteThat(fail)->ask(TextRequest{});
      QFAIL("it answered");
    } catch (const Error& error) {
      QVERIFY(error.kind() == ErrorKind::Refused && error.cause() == "no" && error.file() == "f" && error.key() == "k");
    }
  }

  void priorityProgressDraftsAndACancelAllCross() {
    const ServicePtr service = remoteThat([](const Job& job, const OnAnyDraft& onDraft) -> std::any {
      job.advance(1, 4);
      onDraft(std::vector<Statistics>(job.priority() == Priority::Visible ? 3 : 0));
      while (true) job.checkpoint();
    });
    const std::stop_source stop;
    double progress = 0;
    std::size_t drafted = 0;
    const Job job(
        stop.get_token(), [&](double fraction) { progress = fraction; }, Priority::Visible);
    const auto takeDraft = [&](const std::vector<Statistics>& draft) {
      drafted = draft.size();
      stop.request_stop();
    };
    QVERIFY_THROWS_EXCEPTION(Cancelled, (void)service->ask(ChannelsRequest{}, job, takeDraft));
    QCOMPARE(progress, 0.25);
    QCOMPARE(drafted, 3U);
  }

  void theServerLetsGoOfADatasetWithTheClientsLastHandle() {
    std::promise<void> released;
    const DatasetPtr own = inMemory(steps());
    MadeDataset made(DatasetPtr(own.get(), [&](const Dataset*) { released.set_value(); }), throughLoopback);
    std::optional<Snapshot> copy(std::in_place, made.service, made.opened);
    made.opened = {};
    QCOMPARE(copy->ask(StatisticsRequest{{{"action"}}}).zeros, 1);
    copy.reset();
    QCOMPARE(released.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
  }

  void aHandleOfAnotherServiceIsRefused() {
    const Snapshot one = remotely(inMemory(steps()));
    const Snapshot other = remotely(inMemory(steps()));
    QVERIFY(one.ask(DiffRequest{one.handle()}).list.empty());
    VERIFY_ERROR(one.ask(DiffRequest{other.handle()}), "this service does not hold");
    VERIFY_ERROR(one.service()->ask(StatisticsRequest{}), "this service does not hold");
  }

  void manyThreadsEachGetTheirOwnAnswer() {
    const Snapshot dataset = remotely(inMemory(steps()));
    std::vector<std::future<bool>> askers(8);
    for (std::size_t row = 0; row < askers.size(); ++row) {
      askers[row] = std::async(std::launch::async, [&dataset, row] {
        bool isRight = true;
        for (int turn = 0; turn < 50; ++turn)
          isRight &= dataset.ask(ValuesRequest{{{"action"}, std::to_string(row)}}).dump() == std::to_string(row);
        return isRight;
      });
    }
    for (std::future<bool>& asker : askers) QVERIFY(asker.get());
  }

  void aLargeMessageDoesNotHoldUpASmallOne() {
    const auto [sender, receiver] = joinedChannels();
    const std::string large(200 * Channel::kMostFrameBytes + 1, 'x');
    sender->send({MessageKind::Draft, 1, large});
    sender->send({MessageKind::Answer, 1, "after its draft"});
    sender->send({MessageKind::Answer, 2, "small"});
    sender->finish();
    QCOMPARE(receiver->receive().value().payload, "small");
    QVERIFY(receiver->receive().value().payload == large);
    QCOMPARE(receiver->receive().value().payload, "after its draft");
    QVERIFY(!receiver->receive());
  }

  void aCutAnswerAndAServerThatGoesAreErrors() {
    auto [near, far] = joinedChannels();
    const std::jthread server([channel = std::move(far)] {
      channel->send({MessageKind::Answer, channel->receive().value().id, "cut"});
      (void)channel->receive();
      channel->finish();
    });
    RemoteService client(near);
    VERIFY_ERROR(client.ask(TextRequest{}), "a message is malformed");
    VERIFY_ERROR(client.ask(TextRequest{}), "the connection to the service has ended");
    VERIFY_ERROR(client.ask(TextRequest{}), "the connection to the service has ended");
  }
};

TDSCOPE_TEST(ServiceTest);

}  // namespace tdscope::test

#include "service_test.moc"
