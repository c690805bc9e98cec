
#include <unistd.h>

#include <future>

#include "core/dict/cataloguing.h"
#include "core/remote/wire/remote_service.h"
#include "core/service/snapshot.h"
#include "core/views/pictures/picture_query.h"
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
    Pipe there;
    Pipe back;
    return {std::make_shared<Channel>(std::move(back.readEnd), std::move(there.writeEnd)),
            std::make_shared<Channel>(std::move(there.readEnd), std::move(back.writeEnd))};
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
    QVERIFY(one.ask(DiffRequest{one.handleBeside(one)}).list.empty());
    VERIFY_ERROR(one.ask(DiffRequest{other.handleBeside(other)}), "this service does not hold");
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
    // Random bytes do not compress, so most of them cannot leave before the others are queued.
    const std::string large(bytesOf(Dice(2).bytes(200 * kMostFrameBytes + 1)));
    sender->send({MessageKind::Draft, 1, large});
    sender->send({MessageKind::Answer, 1, "after its draft"});
    sender->send({MessageKind::Answer, 2, "small"});
    sender->finish();
    QCOMPARE(receiver->receive().value().payload, "small");
    QVERIFY(receiver->receive().value().payload == large);
    QCOMPARE(receiver->receive().value().payload, "after its draft");
    QVERIFY(!receiver->receive());
  }

  void anAnswerThatIsNoLongerWantedStopsComing() {
    const auto [sender, receiver] = joinedChannels();
    // With no receipts taken, no more than one window of it can leave.
    sender->send({MessageKind::Answer, 1, std::string(bytesOf(Dice(1).bytes(8 * kMiB)))});
    sender->send({MessageKind::Answer, 2, "small"});
    QCOMPARE(receiver->receive().value().payload, "small");
    sender->withdraw(1);
    sender->send({MessageKind::Failure, 1, "cancelled"});
    sender->finish();
    QCOMPARE(receiver->receive().value().payload, "cancelled");
    QVERIFY(!receiver->receive());
  }

  void aViewThatIsCancelledDoesNotWaitForTheServer() {
    auto [near, far] = joinedChannels();
    const std::stop_source stop;
    std::jthread server([&, channel = std::move(far)] {
      (void)channel->receive();
      stop.request_stop();
      while (channel->receive()) continue;
    });
    RemoteService client(near);
    QVERIFY_THROWS_EXCEPTION(Cancelled, (void)client.ask(TextRequest{}, Job(stop.get_token())));
  }

  void aSilentPeerCountsAsGoneButAnIdleOneDoesNot() {
    Pipe there;
    Pipe back;
    Channel silenced(std::move(back.readEnd), std::move(there.writeEnd), std::chrono::seconds(1));
    VERIFY_ERROR(silenced.receive(), "nothing has come for 1 second");

    Pipe beats;
    Pipe unread;
    const Channel idle(std::move(unread.readEnd), std::move(beats.writeEnd));
    FrameHeader header{.kind = MessageKind::Request};
    QCOMPARE(::read(beats.readEnd.get(), &header, sizeof header), static_cast<ssize_t>(sizeof header));
    QVERIFY(header.kind == MessageKind::Receipt);
  }

  void theWindowGrowsOnAClearLinkAndShrinksBehindAQueue() {
    SendWindow window;
    SendWindow::Clock::time_point now;
    const auto framesInOneTrip = [&](int milliseconds) {
      std::uint64_t frames = 0;
      for (; window.hasRoom(); ++frames) window.noteSent(32 * kKiB, now);
      window.noteArrived(frames, now += std::chrono::milliseconds(milliseconds));
      return frames;
    };
    QCOMPARE(framesInOneTrip(50), 6U);
    for (int trip = 0; trip < 10; ++trip) framesInOneTrip(50);
    QVERIFY(framesInOneTrip(50) > 100);
    for (int trip = 0; trip < 20; ++trip) framesInOneTrip(200);
    QCOMPARE(framesInOneTrip(200), 2U);
  }

  void aLargePictureComesLossyFirstAndThenExact() {
    std::vector<std::uint8_t> values(std::size_t{2} * 150 * 200 * 3);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<std::uint8_t>(i / 3 % 200 + i % 3 * 20);
    TensorDict dict;
    dict.set({"x"}, tensorOf(values, DType::UInt8, Shape{2, 150, 200, 3}));
    const PictureRequest request{.selection = {{"x"}}, .frames = {0, 2}};
    const Pixels sent = queryPicture(*inMemory(dict), request, {}).pixels;
    Pixels draft;
    const Pixels exact =
        remotely(inMemory(dict)).ask(request, {}, [&](const Picture& early) { draft = early.pixels; }).pixels;
    QVERIFY(exact.argb == sent.argb && !exact.isLossy);
    QVERIFY(draft.isLossy && draft.argb != sent.argb && draft.argb.size() == sent.argb.size());
    double error = 0;
    for (std::size_t i = 0; i < sent.argb.size(); ++i) {
      QCOMPARE(draft.argb[i] >> 24U, sent.argb[i] >> 24U);
      for (const unsigned shift : {0U, 8U, 16U})
        error += std::abs(static_cast<int>(draft.argb[i] >> shift & 0xFFU) -
                          static_cast<int>(sent.argb[i] >> shift & 0xFFU));
    }
    QVERIFY(error / static_cast<double>(3 * sent.argb.size()) < 3);
  }

  void aLargeGridComesCoarseFirstAndHidesNoSpike() {
    std::vector<float> values(std::size_t{300} * 300);
    values[12'345] = 9;
    values[54'321] = NAN;
    TensorDict dict;
    dict.set({"x"}, tensorOf(values, DType::Float32, Shape{300, 300}));
    GridAnswer draft;
    const GridAnswer exact =
        remotely(inMemory(dict)).ask(GridRequest{{{"x"}}, {0, 300}, {0, 300}, 512, 512}, {}, [&](GridAnswer early) {
          draft = std::move(early);
        });
    QVERIFY(exact.fidelity == Fidelity::Exact && exact.grid.cells[12'345].max == 9 && exact.grid.cells[54'321].hasNan);
    QVERIFY(draft.fidelity == Fidelity::Coarse && draft.grid.cells.size() <= 4096);
    QCOMPARE(draft.grid.overall(), exact.grid.overall());
  }

  void anAnswerWhosePartsDoNotFitIsRefused() {
    const auto answering = [](auto answer) {
      return remoteThat([answer](const Job&, const OnAnyDraft&) { return answer; });
    };
    Catalog looped = catalogOf(inMemory(steps())->root, {});
    looped.entries[2].parent = 2;
    VERIFY_ERROR(answering(looped)->ask(CatalogRequest{}), "its parts do not fit");
    VERIFY_ERROR(answering(GridAnswer{{1, 1, 9, 9}})->ask(GridRequest{}), "its parts do not fit");
    VERIFY_ERROR(answering(Distribution{.histogram = {.counts = {3, -1}}})->ask(DistributionRequest{}),
                 "its parts do not fit");
    QVERIFY(answering(ShadedGrid{.range = ValueRange{1, 1}})->ask(HeatmapRequest{}).range);
    VERIFY_ERROR(answering(ShadedGrid{.range = ValueRange{2, 1}})->ask(HeatmapRequest{}), "its parts do not fit");
    VERIFY_ERROR(answering(Subject{.rows = {.step = 0}})->ask(DescribeRequest{}), "its parts do not fit");
    VERIFY_ERROR(answering(Subject{.dtype = static_cast<DType>(200)})->ask(DescribeRequest{}), "no known kind");
    VERIFY_ERROR(answering(Subject{.shape = {-1}})->ask(DescribeRequest{}), "no tensor can have");
    VERIFY_ERROR(answering(Picture{{2, 2, {1, 2, 3}}})->ask(PictureRequest{}), "cannot be decoded");
    Json deep;
    for (int level = 0; level < 1100; ++level) deep = Json(Json::Array(1, deep));
    VERIFY_ERROR(answering(deep)->ask(ValuesRequest{}), "nested too deeply");
  }

  void aMessagePastTheLimitIsRefusedAsItArrives() {
    MessageAssembler assembler(3 * kMostFrameBytes);
    const std::string frame = FramePacker().pack({.kind = MessageKind::Answer}, std::string(kMostFrameBytes, 'x'));
    FrameHeader header;
    std::memcpy(&header, frame.data(), sizeof header);
    QVERIFY(header.byteSize < 100);
    for (header.id = 0; header.id < 3; ++header.id) QVERIFY(!assembler.add(header, frame.substr(sizeof header)));
    VERIFY_ERROR(assembler.add(header, frame.substr(sizeof header)), "past the limit of 96");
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
    VERIFY_ERROR(client.ask(TextRequest{}), "the connection was lost");
    VERIFY_ERROR(client.ask(TextRequest{}), "the connection was lost");
  }
};

TDSCOPE_TEST(ServiceTest);

}  // namespace tdscope::test

#include "service_test.moc"
