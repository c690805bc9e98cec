#include "ui/state/dataset_preferences.h"

#include "core/base/error.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

// Saved as JSON: {"version": 1, "datasets": [{"address", "done", "reward", "id", "timeAxis", "columns"}],
// "names": [{"key", "axes", "channels"}]}
constexpr const char* kPreferencesSetting = "readings";
constexpr int kPreferencesVersion = 1;
constexpr qsizetype kMostDatasetPreferences = 300;

QStringList listOfTexts(const std::vector<std::string>& texts) {
  QStringList list;
  for (const std::string& text : texts) list << QString::fromStdString(text);
  return list;
}

std::vector<std::string> textsOfList(const QVariant& list) {
  std::vector<std::string> texts;
  for (const QString& text : list.toStringList()) texts.push_back(text.toStdString());
  return texts;
}

}  // namespace

DatasetPreferences::DatasetPreferences(const Settings& settings) {
  const QVariantMap saved = settings.document(kPreferencesSetting);
  m_datasets = saved["datasets"].toList();
  m_names = saved["names"].toList();
}

void DatasetPreferences::save(Settings& settings) const {
  settings.setDocument(kPreferencesSetting,
                       {{"version", kPreferencesVersion}, {"datasets", m_datasets}, {"names", m_names}});
}

QVariantMap DatasetPreferences::recordOf(const std::string& address) const {
  const QString text = shown(address);
  const auto found =
      std::ranges::find_if(m_datasets, [&](const QVariant& each) { return each.toMap()["address"] == text; });
  return found != m_datasets.end() ? found->toMap() : QVariantMap{{"address", text}};
}

void DatasetPreferences::change(const std::string& address, const QVariantMap& fields) {
  if (address.empty()) return;
  QVariantMap record = recordOf(address);
  m_datasets.removeOne(record);
  record.insert(fields);
  m_datasets.prepend(record);
  m_datasets.resize(std::min(m_datasets.size(), kMostDatasetPreferences));
}

OpenOptions DatasetPreferences::optionsFor(const std::string& address) const {
  const QVariantMap record = recordOf(address);
  const auto text = [&](const char* name) { return record[name].toString().toStdString(); };
  OpenOptions options{.stepKeys = {text("done"), text("reward"), text("id")}, .asSteps = true, .withSampler = true};
  if (record.value("timeAxis", -1).toInt() >= 0) options.timeAxis = record["timeAxis"].toUInt();
  for (const QVariant& entry : m_names) {
    const QVariantMap names = entry.toMap();
    try {
      options.names.push_back({parseKey(names["key"].toString().toStdString()), textsOfList(names["axes"]),
                               textsOfList(names["channels"])});
    } catch (const Error&) {
      continue;  // a key spoilt by hand costs only its own names
    }
  }
  return options;
}

void DatasetPreferences::rememberOptions(const std::string& address, const OpenOptions& options) {
  const StepKeys& keys = options.stepKeys;
  change(address, {{"done", QString::fromStdString(keys.done)},
                   {"reward", QString::fromStdString(keys.reward)},
                   {"id", QString::fromStdString(keys.id)},
                   {"timeAxis", options.timeAxis ? static_cast<int>(*options.timeAxis) : -1}});
  // The options lack the names that were given since they were made, and those stay.
  for (const LeafNames& names : options.names) {
    m_names.removeIf([&](const QVariant& each) { return each.toMap()["key"] == keyText(names.key); });
    if (!names.axes.empty() || !names.channels.empty())
      m_names << QVariantMap{
          {"key", keyText(names.key)}, {"axes", listOfTexts(names.axes)}, {"channels", listOfTexts(names.channels)}};
  }
  m_names = m_names.last(std::min(m_names.size(), kMostDatasetPreferences));
}

std::vector<std::string> DatasetPreferences::columnsOf(const std::string& address) const {
  return textsOfList(recordOf(address)["columns"]);
}

void DatasetPreferences::rememberColumns(const std::string& address, const std::vector<std::string>& columns) {
  change(address, {{"columns", listOfTexts(columns)}});
}

}  // namespace tdscope::ui
