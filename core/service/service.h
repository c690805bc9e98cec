#pragma once
#include <any>
#include <functional>
#include <memory>
#include <variant>

#include "core/base/job.h"
#include "core/vocabulary/address.h"
#include "core/vocabulary/handle.h"

namespace tdscope {

/// What a request hands over before its answer: its own `Draft`, if it names one.
template <typename Request>
struct DraftType {
  using Type = std::monostate;
};
template <typename Request>
requires requires { typename Request::Draft; }
struct DraftType<Request> {
  using Type = typename Request::Draft;
};
template <typename Request>
using DraftOf = typename DraftType<Request>::Type;

template <typename Request>
using OnDraft = std::function<void(DraftOf<Request>)>;

/// A request of any type, and the dataset that it is about, if any.
struct Question {
  Handle about;
  std::any request;
};

using OnAnyDraft = std::function<void(std::any)>;

/// The one door into the core. The requests are in core/vocabulary/requests. Safe on any number of threads.
class Service {
 public:
  virtual ~Service() = default;

  /// Blocks, and throws Error and Cancelled. Drafts come from any thread, one at a time, before it returns.
  template <typename Request>
  typename Request::Answer ask(Request request, const Job& job = {}, const OnDraft<Request>& onDraft = {}) {
    return askAbout({}, std::move(request), job, onDraft);
  }

  /// The same, for a request about an open dataset. Snapshot::ask() is the usual way to call it.
  template <typename Request>
  typename Request::Answer askAbout(const Handle& dataset, Request request, const Job& job,
                                    const OnDraft<Request>& onDraft) {
    OnAnyDraft relay;
    if (onDraft) relay = [&onDraft](std::any draft) { onDraft(std::any_cast<DraftOf<Request>>(std::move(draft))); };
    return std::any_cast<typename Request::Answer>(exchange({dataset, std::move(request)}, job, relay));
  }

  /// Where it runs; null if on this machine.
  [[nodiscard]] virtual const Remote* remote() const { return nullptr; }
  /// True if its handles hold the very objects, since no request travels.
  [[nodiscard]] virtual bool isInThisProcess() const { return false; }
  /// Once this is false it stays so, and every request fails with ErrorKind::Disconnected.
  [[nodiscard]] virtual bool isConnected() const { return true; }
  /// One of its paths, as the user would name it here.
  [[nodiscard]] std::string addressOf(const std::string& path) const {
    return remote() != nullptr && !path.empty() ? remote()->host.addressOf(path) : path;
  }

  /// ask() with its types erased.
  virtual std::any exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) = 0;
};

using ServicePtr = std::shared_ptr<Service>;

/// Runs each request's handler on the thread that asks.
class LocalService : public Service {
 public:
  [[nodiscard]] bool isInThisProcess() const override { return true; }
  std::any exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) override;
};

/// For a service inside another program, which may have put its own handler of SIGBUS before ours. Call it before each
/// request, so that a truncated file is an error. The other handler still gets every fault that is not ours.
void guardAgainstLostPages();

/// A client of `server` that talks to it through pipes, as it would to another process. Throws Error.
[[nodiscard]] ServicePtr throughLoopback(ServicePtr server);

/// `server` itself or, where TDSCOPE_LOOPBACK is 1, the same through the loopback.
[[nodiscard]] ServicePtr connectTo(ServicePtr server = std::make_shared<LocalService>());

}  // namespace tdscope
