#include "core/operations/episode_saving.h"

namespace tdscope {

namespace {

class SaveEpisodesOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("DEST", m_destination, "As for convert").positional().destination();
    options.add("PICKED", m_picked, "The episodes' numbers").positional();
    declareById(options, m_joinsById);
    declareEpisodeSaving(options, m_saving);
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Snapshot& dataset = target.dataset();
    const FoundEpisodes found = dataset.ask(EpisodesRequest{{.joinsById = m_joinsById}}, job.part(0, 1));
    for (std::int64_t& place : m_picked) place += place < 0 && place >= -found.count ? found.count : 0;
    const EpisodesSaved saved =
        saveEpisodesAt({dataset, m_destination}, dataset, {found.list, m_picked, {}, m_saving}, frontEnd);
    frontEnd.present({[&] { return saved.fields; }});
    return tellCaveats(frontEnd, saved.caveats);
  }

 private:
  std::string m_destination;
  std::vector<std::int64_t> m_picked;
  bool m_joinsById = true;
  EpisodeSaving m_saving;
};

class ExportMarksOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("FILE", m_file, "A JSON file on this machine").positional().path();
    options.add("force", m_replaces, "Replace the file if it exists");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    writeMarks(target.dataset(), target.dataset().ask(EpisodesRequest{}, job).list, m_file, m_replaces, job);
    frontEnd.present({});
    return ExitStatus::Done;
  }

 private:
  std::string m_file;
  bool m_replaces = false;
};

class ImportMarksOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("FILE", m_file, "A JSON file on this machine").positional().path();
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Snapshot& dataset = target.dataset();
    const ImportedMarks imported = importMarksFrom(m_file, dataset, dataset.ask(EpisodesRequest{}, job).list, frontEnd);
    frontEnd.present({[&] { return Json::Object{{"count", imported.count}}; }});
    return imported.unmatched.empty() ? ExitStatus::Done : ExitStatus::Findings;
  }

 private:
  std::string m_file;
};

}  // namespace

extern const OperationInfo kSaveEpisodesOperation{.name = "save_episodes",
                                                  .summary = "Save some episodes",
                                                  .make = makeOperation<SaveEpisodesOperation>,
                                                  .activity = "Saving"};

extern const OperationInfo kExportMarksOperation{.name = "export_marks",
                                                 .summary = "Write the marks and notes of episodes",
                                                 .make = makeOperation<ExportMarksOperation>,
                                                 .activity = "Exporting"};

extern const OperationInfo kImportMarksOperation{.name = "import_marks",
                                                 .summary = "Take the marks and notes of such a file",
                                                 .make = makeOperation<ImportMarksOperation>,
                                                 .activity = "Importing"};

void declareById(Options& options, bool& target) {
  options.add("by-id", target, "Join the fragments of one trajectory id").orOpposite("List each fragment");
}

std::vector<Option*> declareEpisodeSaving(Options& options, EpisodeSaving& target) {
  return {&options.add("same-layout", target.keepsLayout, "Save them in the source's layout, for its own library"),
          &options.add("with-dropped", target.withDropped, "Also save those that are marked as dropped"),
          &options.add("capacity", target.capacity, "Give the checkpoint room for this many steps"),
          &options.add("dreamer", target.dreamerVersion,
                       "The version of Dreamer that wrote them, 2 or 3, where their values do not tell"),
          &declareAllowLoss(options, target.allowsLoss)};
}

EpisodesSaved saveEpisodesAt(const SavePlace& place, const Snapshot& dataset, SaveEpisodesRequest request,
                             FrontEnd& frontEnd) {
  const SavedEpisodes saved = place.write(frontEnd.job("Saving"), [&](const std::string& path, const Job& job) {
    request.destination = path;
    return dataset.ask(request, job);
  });
  if (saved.dropped > 0) {
    frontEnd.tell(FrontEnd::Message::Omission, saved.describe());
  } else if (frontEnd.form() != FrontEnd::Form::Json) {
    frontEnd.tell(FrontEnd::Message::Progress, saved.describe());
  }
  if (dataset.isRemote()) frontEnd.tell(FrontEnd::Message::Progress, "saved to " + place.address());
  const std::string python = saved.python(place.path());
  const Json::Object counts{{"episodes", saved.episodes}, {"steps", saved.steps}, {"dropped", saved.dropped}};
  return {saved.caveats, {{"saved", counts}, {"python", python}}, python};
}

ImportedMarks importMarksFrom(const std::string& file, const Snapshot& dataset, const Handle& list,
                              FrontEnd& frontEnd) {
  ImportedMarks imported = readMarksInto(dataset, list, file, frontEnd.job("Importing"));
  frontEnd.tell(imported.unmatched.empty() ? FrontEnd::Message::Progress : FrontEnd::Message::Omission,
                imported.describe());
  return imported;
}

}  // namespace tdscope
