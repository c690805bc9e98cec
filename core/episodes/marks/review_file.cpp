#include "core/episodes/marks/review_file.h"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <map>
#include <system_error>

#include "core/base/installation.h"
#include "core/base/staged_output.h"
#include "core/formats/metadata.h"
#include "core/serial/stable_hash.h"

namespace tdscope {
namespace {

constexpr std::int64_t kMarksVersion = 2;

/// Empty if there is no place for it.
std::string marksFolder() { return stateFolder().empty() ? "" : stateFolder() + "/marks"; }

std::string marksFileOf(const std::string& datasetPath) {
  return fmt::format("{}/{:016x}.json", marksFolder(), stableHash(std::as_bytes(std::span(datasetPath))));
}

struct UnsavedMarks {
  std::recursive_mutex mutex;
  std::map<std::string, Marks> byName;
};

UnsavedMarks& unsavedMarks() {
  static UnsavedMarks marks;
  return marks;
}

Error lacks(const char* name) { return {ErrorKind::Format, fmt::format("a mark has no sound \"{}\"", name)}; }

const std::string& textOfMark(const Json& json, const char* name) {
  if (json.get<std::string>(name) == nullptr) throw lacks(name);
  return *json.get<std::string>(name);
}

MarksFile readMarksFile(const std::string& file) {
  try {
    const Json stored = Json::parse(File::openToRead(file).readAll());
    if (stored.wholeNumber("version") > kMarksVersion) throw Error(ErrorKind::Unsupported, "is from a later tdscope");
    const auto* listed = stored.get<Json::Array>("marks");
    if (listed == nullptr) throw Error(ErrorKind::Format, "has no list of marks");
    MarksFile found{stored.get<std::string>("dataset") != nullptr ? *stored.get<std::string>("dataset") : ""};
    found.isSuperseded = stored.get<bool>("superseded") != nullptr && *stored.get<bool>("superseded");
    for (const Json& mark : *listed)
      found.marks.push_back(
          {identityFromJson(mark), decisionNamed(textOfMark(mark, "mark")), textOfMark(mark, "note")});
    return found;
  } catch (const Error& error) {
    throw error.inFile(file);
  }
}

void writeMarksFile(const std::string& file, const MarksFile& content, const std::string& protectedPath) {
  Json::Array listed;
  for (const EpisodeMark& mark : content.marks) {
    Json& json = listed.emplace_back(toJson(mark.identity));
    json.add("mark", decisionWord(mark.decision));
    json.add("note", mark.note);
  }
  const Json all = Json::Object{{"version", kMarksVersion},
                                {"dataset", content.path},
                                {"superseded", content.isSuperseded},
                                {"marks", std::move(listed)}};
  writeStaged({file, OutputKind::File, protectedPath, true}, {},
              [&](const std::string& staged) { writeNewFile(staged, all.dump()); });
}

/// Some marks of a file. Those of a long one are kept beside it, since every dataset with no marks looks at them.
Marks sampleOfMarksFile(const std::string& file, const FileStatus& status, const std::string& protectedPath) {
  constexpr std::int64_t kLongFile = 128 * kKiB;
  constexpr std::size_t kSampled = 256;
  if (status.byteSize < kLongFile) return readMarksFile(file).marks;
  const std::string kept = file + ".sample";
  if (const auto own = fileStatus(kept); own && own->modifiedNanoseconds > status.modifiedNanoseconds)
    return readMarksFile(kept).marks;
  const MarksFile found = readMarksFile(file);
  Marks sample;
  for (std::size_t i = 0; i < found.marks.size(); i += found.marks.size() / kSampled + 1)
    sample.push_back({found.marks[i].identity});
  try {
    writeMarksFile(kept, {found.path, sample}, protectedPath);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is made again the next time
  }
  return sample;
}

}  // namespace

Json toJson(const EpisodeIdentity& identity) {
  const auto hex = [](std::uint64_t bits) { return fmt::format("{:x}", bits); };
  Json json = Json::Object{
      {"start", identity.start},    {"length", identity.length},  {"unfinished", identity.isUnfinished},
      {"head", hex(identity.head)}, {"tail", hex(identity.tail)}, {"return_bits", hex(identity.returnBits)}};
  if (identity.idBits) json.add("id_bits", hex(*identity.idBits));
  if (identity.isFragment) json.add("fragment", *identity.isFragment);
  return json;
}

EpisodeIdentity identityFromJson(const Json& json) {
  const auto bits = [&](const char* name) {
    constexpr int kHex = 16;
    const std::string& digits = textOfMark(json, name);
    std::uint64_t value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value, kHex).ec != std::errc()) throw lacks(name);
    return value;
  };
  const auto truth = [&](const char* name) {
    return json.get<bool>(name) != nullptr ? std::optional(*json.get<bool>(name)) : std::nullopt;
  };
  const std::int64_t length = json.wholeNumber("length").value_or(0);
  if (length < 1) throw lacks("length");
  return {.length = length,
          .idBits = json.find("id_bits") != nullptr ? std::optional(bits("id_bits")) : std::nullopt,
          .head = bits("head"),
          .tail = bits("tail"),
          .isUnfinished = truth("unfinished") == true,
          .start = shapeFromJson(json.find("start"), "start"),
          .returnBits = bits("return_bits"),
          .isFragment = truth("fragment")};
}

MarksFile readMarks(const Dataset& dataset) {
  if (dataset.path.empty()) {
    const std::lock_guard lock(unsavedMarks().mutex);
    return {.marks = unsavedMarks().byName[dataset.name]};
  }
  const std::string file = marksFileOf(dataset.path);
  return marksFolder().empty() || !fileStatus(file) ? MarksFile() : readMarksFile(file);
}

std::optional<MarksFile> findMarksElsewhere(const Dataset& dataset, FunctionRef<std::size_t(const Marks&)> countOwn) {
  if (dataset.path.empty() || marksFolder().empty() || !fileStatus(marksFolder())) return std::nullopt;
  const auto orNothing = [](const auto& read) -> decltype(read()) {
    try {
      return read();
    } catch (const Error&) {
      return {};  // its own dataset tells of that
    }
  };
  std::optional<MarksFile> best;
  std::tuple<bool, std::size_t, bool, std::int64_t> bestMerit;
  for (const std::string& name : listFolder(marksFolder())) {
    const std::string file = marksFolder() + "/" + name;
    const auto status = name.ends_with(".json") && file != marksFileOf(dataset.path) ? fileStatus(file) : std::nullopt;
    if (!status || countOwn(orNothing([&] { return sampleOfMarksFile(file, *status, dataset.protectedPath()); })) == 0)
      continue;
    MarksFile found = orNothing([&] { return readMarksFile(file); });
    std::error_code failure;
    found.isGone = !std::filesystem::exists(found.path, failure) && !failure;
    const std::tuple merit(found.isGone && !found.isSuperseded, countOwn(found.marks), !found.isSuperseded,
                           status->modifiedNanoseconds);
    if (found.marks.empty() || (best && merit <= bestMerit)) continue;
    best = std::move(found);
    bestMerit = merit;
  }
  return best;
}

MarksWriter::MarksWriter(const Dataset& dataset, const Job& job) : m_dataset(dataset) {
  if (dataset.path.empty()) {
    m_inMemory = std::unique_lock(unsavedMarks().mutex);
    return;
  }
  if (marksFolder().empty()) throw Error(ErrorKind::Unavailable, "marks cannot be kept, since HOME is not set");
  checkDestination({marksFileOf(dataset.path), OutputKind::File, dataset.protectedPath(), true});
  std::error_code failure;
  std::filesystem::create_directories(marksFolder(), failure);
  if (failure) throw systemError(failure.value(), "be created", marksFolder());
  m_lock = File::locked(marksFolder() + "/lock", job);
}

void MarksWriter::store(const Marks& marks) const {
  if (m_lock) return store({m_dataset.path, marks});
  unsavedMarks().byName[m_dataset.name] = marks;
}

void MarksWriter::store(const MarksFile& other) const {
  writeMarksFile(marksFileOf(other.path), other, m_dataset.protectedPath());
}

}  // namespace tdscope
