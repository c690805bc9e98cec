#include "core/remote/wire/remote_service.h"
#include "core/remote/wire/server.h"

namespace tdscope {
namespace {

void serveAndClose(const ServicePtr& server, std::unique_ptr<Channel> channel) {
  try {
    serve(*server, *channel);
  } catch (const std::exception&) {
    channel.reset();  // as when a server's process dies: the client's requests fail
  }
}

class Loopback final : public Service {
 public:
  Loopback(ServicePtr server, std::unique_ptr<Channel> serverEnd, std::unique_ptr<Channel> clientEnd)
      : m_server(serveAndClose, std::move(server), std::move(serverEnd)), m_client(std::move(clientEnd)) {}

  std::any exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) override {
    return m_client.exchange(question, job, onDraft);
  }

 private:
  std::jthread m_server;  // it ends once the client has
  RemoteService m_client;
};

}  // namespace

ServicePtr throughLoopback(ServicePtr server) {
  Pipe requests;
  Pipe answers;
  auto serverEnd = std::make_unique<Channel>(std::move(requests.readEnd), std::move(answers.writeEnd));
  auto clientEnd = std::make_unique<Channel>(std::move(answers.readEnd), std::move(requests.writeEnd));
  return std::make_shared<Loopback>(std::move(server), std::move(serverEnd), std::move(clientEnd));
}

}  // namespace tdscope
