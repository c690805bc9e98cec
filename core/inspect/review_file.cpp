#include "core/inspect/review_file.h"

#include <boost/crc.hpp>
#include <fmt/format.h>

#include <charconv>
#include <map>
#include <mutex>

#include "core/base/installation.h"
#include "core/base/staged_output.h"
#include "core/formats/metadata.h"

namespace tdscope {
namespace {

constexpr std::int64_t kMarksVersion = 1;

/// Empty if there is no place for it.
std::string marksFileOf(const Dataset& dataset) {
  const std::string folder = stateFolder();
  if (dataset.path.empty() || folder.empty()) return {};
  return fmt::format("{}/marks/{:016x}.json", folder, lastingHash(std::as_bytes(std::span(dataset.path))));
}

struct UnsavedMarks {
  std::recursive_mutex mutex;  // also held around each change of a file
  std::map<std::string, std::vector<EpisodeMark>> byName;
};

UnsavedMarks& unsavedMarks() {
  static UnsavedMarks marks;
  return marks;
}

Json markJson(const EpisodeMark& mark) {
  const auto hex = [](std::uint64_t bits) { return fmt::format("{:x}", bits); };
  const EpisodeIdentity& episode = mark.identity;
  Json json = Json::Object{{"mark", decisionWord(mark.decision)},
                           {"note", mark.note},
                           {"start", episode.start},
                           {"length", episode.length},
                           {"unfinished", episode.isUnfinished},
                           {"head", hex(episode.head)},
                           {"tail", hex(episode.tail)},
                           {"return_bits", hex(episode.returnBits)}};
  if (episode.idBits) json.add("id_bits", hex(*episode.idBits));
  return json;
}

EpisodeMark markFromJson(const Json& json) {
  const auto lacks = [](const char* name) {
    return Error(ErrorKind::Format, fmt::format("a mark has no sound \"{}\"", name));
  };
  const auto text = [&](const char* name) -> const std::string& {
    if (json.get<std::string>(name) == nullptr) throw lacks(name);
    return *json.get<std::string>(name);
  };
  const auto bits = [&](const char* name) {
    constexpr int kHex = 16;
    const std::string& digits = text(name);
    std::uint64_t value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value, kHex).ec != std::errc()) throw lacks(name);
    return value;
  };
  const std::int64_t length = json.wholeNumber("length").value_or(0);
  if (length < 1) throw lacks("length");
  return {{.length = length,
           .idBits = json.find("id_bits") != nullptr ? std::optional(bits("id_bits")) : std::nullopt,
           .head = bits("head"),
           .tail = bits("tail"),
           .isUnfinished = json.get<bool>("unfinished") != nullptr && *json.get<bool>("unfinished"),
           .start = shapeFromJson(json.find("start"), "start"),
           .returnBits = bits("return_bits")},
          decisionNamed(text("mark")),
          text("note")};
}

}  // namespace

std::uint64_t lastingHash(std::span<const std::byte> bytes, std::uint64_t soFar) {
  constexpr std::uint64_t kEcmaPolynomial = 0x42F0E1EBA9EA3693;
  boost::crc_optimal<64, kEcmaPolynomial> crc(~soFar);
  crc.process_bytes(bytes.data(), bytes.size());
  return ~crc.checksum();
}

std::vector<EpisodeMark> readMarks(const Dataset& dataset) {
  const std::string path = marksFileOf(dataset);
  if (dataset.path.empty()) {
    const std::lock_guard lock(unsavedMarks().mutex);
    return unsavedMarks().byName[dataset.name];
  }
  if (path.empty() || !fileStatus(path)) return {};
  try {
    const Json stored = Json::parse(File::openToRead(path).readAll());
    if (stored.wholeNumber("version") > kMarksVersion) throw Error(ErrorKind::Unsupported, "is from a later tdscope");
    const auto* listed = stored.get<Json::Array>("marks");
    if (listed == nullptr) throw Error(ErrorKind::Format, "has no list of marks");
    std::vector<EpisodeMark> marks;
    std::ranges::transform(*listed, std::back_inserter(marks), markFromJson);
    return marks;
  } catch (const Error& error) {
    throw error.inFile(path);
  }
}

void changeMarks(const Dataset& dataset, FunctionRef<void(std::vector<EpisodeMark>&)> change) {
  const std::lock_guard lock(unsavedMarks().mutex);
  if (dataset.path.empty()) return change(unsavedMarks().byName[dataset.name]);
  const std::string path = marksFileOf(dataset);
  if (path.empty()) throw Error(ErrorKind::Unavailable, "marks cannot be kept, since HOME is not set");
  std::vector<EpisodeMark> marks = readMarks(dataset);
  change(marks);
  Json::Array listed;
  std::ranges::transform(marks, std::back_inserter(listed), markJson);
  const Json all = Json::Object{{"version", kMarksVersion}, {"dataset", dataset.path}, {"marks", std::move(listed)}};
  writeStaged({path, OutputKind::File, dataset.protectedPath(), true}, {},
              [&](const std::string& staged) { writeNewFile(staged, all.dump()); });
}

}  // namespace tdscope
