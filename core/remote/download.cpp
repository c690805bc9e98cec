#include "core/remote/download.h"

#include <deque>
#include <future>

#include "core/base/file.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/formats/writer.h"

namespace tdscope {
namespace {

/// Throws Error unless the files are a tree of the expected kind, whose names lead nowhere else.
void checkStagedFiles(const std::vector<StagedFile>& files, const Destination& destination) {
  const auto require = [&](bool holds) {
    if (!holds) throw Error(ErrorKind::Format, "the server offers files that were not asked for", destination.path);
  };
  require(!files.empty() && files[0].path.empty() && files[0].isFolder == (destination.kind == OutputKind::Folder));
  require(files[0].isFolder || files.size() == 1);
  std::int64_t allBytes = 0;
  for (const StagedFile& file : files) {
    require(&file == files.data() || (!file.path.empty() && std::ranges::all_of(split(file.path, '/'), isEntryName)));
    require(file.byteSize >= 0 && file.byteSize <= kMaxTensorBytes && !(file.isFolder && !file.data.empty()));
    std::int64_t end = 0;
    for (const Range& data : file.data) {
      require(data.begin >= end && !data.empty() && data.end <= file.byteSize);
      end = data.end;
    }
    allBytes = saturatingAdd(allBytes, totalSize(file.data));
  }
  require(allBytes <= kMaxTensorBytes);
}

void checkLocalRoom(const std::string& path, std::int64_t neededBytes) {
  if (const std::int64_t free = diskHeadroom(path).bytes; neededBytes > free) {
    throw Error(ErrorKind::Refused,
                "needs " + formatBytes(neededBytes) + ", but free disk space allows only " + formatBytes(free), path);
  }
}

/// The staged files' data in order. A few parts are asked for ahead, so that the link never idles.
class StagedStream {
 public:
  StagedStream(Service& service, Handle staging, std::int64_t byteSize, const Job& job)
      : m_service(service),
        m_staging(std::move(staging)),
        m_byteSize(byteSize),
        m_job(job),
        m_passStop(job.stopToken(), [this] { m_stop.request_stop(); }) {}
  StagedStream(const StagedStream&) = delete;
  StagedStream& operator=(const StagedStream&) = delete;
  ~StagedStream() { m_stop.request_stop(); }

  /// Between 1 and `most` bytes, which last until the next call.
  [[nodiscard]] std::string_view next(std::int64_t most) {
    if (m_unread.empty()) {
      askAhead();
      m_part = m_coming.front().get();
      m_coming.pop_front();
      m_unread = m_part;
      m_job.advance(std::ssize(m_part), m_byteSize);
    }
    const std::string_view bytes = m_unread.substr(0, static_cast<std::size_t>(most));
    m_unread.remove_prefix(bytes.size());
    return bytes;
  }

 private:
  void askAhead() {
    constexpr std::size_t kPartsAhead = 4;
    while (m_coming.size() < kPartsAhead && m_asked < m_byteSize) {
      const Range part{m_asked, std::min(m_asked + kMostStagedBytes, m_byteSize)};
      m_asked = part.end;
      m_coming.push_back(std::async(std::launch::async, [this, part] {
        std::string bytes = m_service.ask(StagedBytesRequest{m_staging, part}, Job(m_stop.get_token()));
        if (std::ssize(bytes) != part.size())
          throw Error(ErrorKind::Format, "the server sent the wrong number of bytes");
        return bytes;
      }));
    }
  }

  Service& m_service;
  Handle m_staging;
  std::int64_t m_byteSize;
  const Job& m_job;
  std::stop_source m_stop;
  std::stop_callback<std::function<void()>> m_passStop;
  std::int64_t m_asked = 0;
  std::string m_part;
  std::string_view m_unread;
  std::deque<std::future<std::string>> m_coming;  // last, since destroying it waits for what uses the rest
};

void fillFromStream(const File& file, const StagedFile& listed, StagedStream& stream) {
  file.resize(listed.byteSize);
  for (Range left : listed.data) {
    while (!left.empty()) {
      const std::string_view bytes = stream.next(left.size());
      file.writeAt(left.begin, bytes);
      left.begin += std::ssize(bytes);
    }
  }
}

/// What the server planned or saw is about its temporary copy, and not about the one here.
void restateAsDownload(Plan& plan, const std::string& destination) {
  for (LeafVerdict& leaf : plan.leaves) leaf.observed.reset();
  plan.equivalents = {};
  plan.place = "disk on this machine";
  plan.room = diskHeadroom(destination);
}

}  // namespace

Download::Download(ServicePtr service, Destination destination, const Job& job)
    : m_service(std::move(service)), m_destination(std::move(destination)) {
  checkDestination(m_destination);
  m_staging = m_service->ask(StagingRequest{fileName(resolvedPath(m_destination.path))}, job.part(0, 1));
}

void Download::fetch(const Job& job) const {
  const std::vector<StagedFile> files = m_service->ask(StagedFilesRequest{m_staging.handle}, job.part(0, 1));
  checkStagedFiles(files, m_destination);
  std::int64_t byteSize = 0;
  for (const StagedFile& file : files) byteSize += totalSize(file.data);
  checkLocalRoom(m_destination.path, byteSize);

  StagedStream stream(*m_service, m_staging.handle, byteSize, job);
  writeStaged(m_destination, job, [&](const std::string& root) {
    for (const StagedFile& listed : files) {
      job.checkpoint();
      const std::string path = listed.path.empty() ? root : root + "/" + listed.path;
      if (listed.isFolder) {
        makeFolder(path);
      } else {
        writeNewFile(path, [&](const File& file) { fillFromStream(file, listed, stream); });
      }
    }
  });
}

void writeMarks(const Snapshot& dataset, const Handle& list, const std::string& file, bool replacesFile,
                const Job& job) {
  const std::string text = dataset.ask(ExportMarksRequest{list}, job).dump() + "\n";
  writeStaged({file, OutputKind::File, dataset.protectedLocalPath(), replacesFile}, job,
              [&](const std::string& staged) { writeNewFile(staged, text); });
}

ImportedMarks readMarksInto(const Snapshot& dataset, const Handle& list, const std::string& file, const Job& job) {
  try {
    return dataset.ask(ImportMarksRequest{list, Json::parse(File::openToRead(file).readAll())}, job);
  } catch (const Error& error) {
    throw error.inFile(file);
  }
}

std::vector<OutputFormat> outputFormats() {
  std::vector<OutputFormat> formats;
  for (const Writer* writer : writers()) formats.push_back(writer->format);
  return formats;
}

Destination datasetDestination(const std::string& path, bool replacesFile) {
  const Writer* writer = findWriter(path);  // a name with none is refused where the values are
  return {path, writer != nullptr ? writer->format.kind : OutputKind::File, {}, replacesFile};
}

Plan planDownload(const Snapshot& dataset, CopyRequest copy, const Job& job) {
  const std::string here = copy.destination;
  const Download download(dataset.service(), datasetDestination(here), job);
  copy.destination = download.stagedPath();
  Plan plan = dataset.ask(PlanRequest{copy}, job);
  restateAsDownload(plan, here);
  if (plan.refusal) {
    plan.refusal = *plan.refusal + " (a download is first written on its host, under TMPDIR or /var/tmp)";
  } else if (plan.allocatedBytes > plan.room.bytes) {
    plan.refusal = "needs " + formatBytes(plan.allocatedBytes) + ", but free disk space on this machine allows only " +
                   formatBytes(plan.room.bytes);
  }
  return plan;
}

ActionReport runDownload(const Snapshot& dataset, CopyRequest copy, Service& local, const Job& job) {
  const std::string here = copy.destination;
  planDownload(dataset, copy, job.part(0, 1)).throwIfRefused();
  ActionReport report =
      writeOnThisMachine(dataset, datasetDestination(here), job, [&](const std::string& path, const Job& part) {
        copy.destination = path;
        return dataset.ask(RunRequest{copy}, part);
      });
  restateAsDownload(report.plan, here);
  report.isDownload = true;
  report.privateByteChange = 0;
  report.result = local.ask(OpenRequest{here, {}, true}).opened.at(0);
  return report;
}

}  // namespace tdscope
