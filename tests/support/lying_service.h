#pragma once
#include <mutex>

#include "core/serial/archive.h"
#include "core/service/handlers/request_kind.h"
#include "tests/support/fixtures.h"

namespace tdscope::test {

/// Damages one in three of the answers to requests that only look, on their way over the wire. What the reader then
/// accepts is well formed, but no longer fits the dataset or the other answers.
class LyingService final : public Service {
 public:
  LyingService(ServicePtr honest, std::uint64_t seed) : m_honest(std::move(honest)), m_dice(seed) {}

  std::any exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) override {
    std::any answer = m_honest->exchange(question, job, onDraft);
    const RequestKind& kind = requestKinds()[kindNumberOf(question.request)];
    const std::lock_guard lock(m_mutex);
    if (!kind.isReadOnly || m_dice.between(0, 2) > 0) return answer;
    ArchiveWriter writer;
    kind.answer.write(writer, answer);
    const std::string sound = writer.finish();
    for (int tries = 0; tries < 20 && !sound.empty(); ++tries) {
      std::string bytes = sound;
      // Sizes and counts mostly come first.
      const std::int64_t reach = std::min<std::int64_t>(std::ssize(bytes), m_dice.between(0, 1) == 0 ? 200 : kGiB);
      for (std::int64_t edits = m_dice.between(1, 3); edits > 0; --edits)
        bytes[static_cast<std::size_t>(m_dice.between(0, reach - 1))] =
            static_cast<char>(m_dice.between(0, 1) * m_dice.between(0, 255));
      ArchiveReader reader(bytes);
      if (errorOf([&] { return answer = kind.answer.read(reader); }).empty()) break;
    }
    return answer;
  }

 private:
  ServicePtr m_honest;
  std::mutex m_mutex;
  Dice m_dice;
};

}  // namespace tdscope::test
