#pragma once
#include <type_traits>

#include "core/dict/dataset.h"
#include "core/serial/archive.h"
#include "core/service/handlers/previews.h"
#include "core/service/handlers/request_kind.h"

namespace tdscope {

template <typename Value>
Codec codecOf() {
  return {[](ArchiveWriter& writer, const std::any& value) { writer.write(std::any_cast<const Value&>(value)); },
          [](ArchiveReader& reader) -> std::any { return reader.read<Value>(); }};
}

/// Gives the handler the job and the draft callback, where it takes them.
template <auto Handler, typename Draft, typename... Leading>
auto callHandler(const Job& job, const std::function<void(Draft)>& draft, const Leading&... leading) {
  if constexpr (std::is_invocable_v<decltype(Handler), Leading..., Job, std::function<void(Draft)>>) {
    return Handler(leading..., job, draft);
  } else if constexpr (std::is_invocable_v<decltype(Handler), Leading..., Job>) {
    return Handler(leading..., job);
  } else {
    return Handler(leading...);
  }
}

template <typename Answer, typename First, typename... Rest>
consteval bool takesDataset(Answer (* /*handler*/)(First, Rest...)) {
  return std::is_same_v<First, const Dataset&>;
}

/// A handler takes, in this order: the dataset, if the request is about one; the request; the job, if it needs it;
/// and a callback for drafts, if it makes any. It returns the answer.
template <typename Request, auto Handler>
RequestKind bindHandler() {
  using Answer = typename Request::Answer;
  using Draft = DraftOf<Request>;
  const auto handle = [](const Question& question, const Job& job, const OnAnyDraft& onDraft) {
    const auto& request = std::any_cast<const Request&>(question.request);
    const std::function<void(Draft)> draft = onDraft ? onDraft : std::function<void(Draft)>();
    if constexpr (takesDataset(Handler)) {
      return std::make_any<Answer>(callHandler<Handler>(job, draft, question.about.held<Dataset>(), request));
    } else {
      return std::make_any<Answer>(callHandler<Handler>(job, draft, request));
    }
  };
  const auto preview = []([[maybe_unused]] const std::any& answer) -> std::any {
    if constexpr (std::is_same_v<Draft, Answer> && requires(const Answer& whole) { previewOf(whole); }) {
      if (auto smaller = previewOf(std::any_cast<const Answer&>(answer))) return std::move(*smaller);
    }
    return {};
  };
  return {typeid(Request), handle, codecOf<Request>(), codecOf<Draft>(), codecOf<Answer>(), preview};
}

/// The same for a request that only looks: see RequestKind::isReadOnly.
template <typename Request, auto Handler>
RequestKind bindReadOnly() {
  RequestKind kind = bindHandler<Request, Handler>();
  kind.isReadOnly = true;
  return kind;
}

}  // namespace tdscope
