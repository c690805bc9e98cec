#include "ui/state/settings.h"

#include <QJsonDocument>
#include <QSettings>

#include <mutex>

#include "ui/jobs/gui_scheduler.h"

namespace tdscope::ui {
namespace {

constexpr const char* kRecentSetting = "recent";
constexpr const char* kPrefixesSetting = "recentPrefixes";  // by recent entry
constexpr qsizetype kMostRecent = 10;

/// Percent-encoded, since a path need not be UTF-8.
QString recentEntryOf(const std::string& path) {
  return QString::fromLatin1(QByteArray::fromStdString(path).toPercentEncoding("/"));
}

}  // namespace

/// Writers may run in any order, so each takes whatever is newest.
struct Settings::Unsaved {
  std::mutex writing;
  std::mutex changing;
  QVariantMap values;

  QVariantMap take() {
    const std::lock_guard lock(changing);
    return std::exchange(values, {});
  }
};

Settings::Settings(bool lasting) {
  if (!lasting) return;
  m_unsaved = std::make_shared<Unsaved>();
  const QSettings stored;
  for (const QString& name : stored.allKeys()) m_values[name] = stored.value(name);
}

std::vector<std::string> Settings::recentPaths() const {
  std::vector<std::string> paths;
  for (const QString& path : value(kRecentSetting).toStringList())
    paths.push_back(QByteArray::fromPercentEncoding(path.toLatin1()).toStdString());
  return paths;
}

std::string Settings::prefixOf(const std::string& address) const {
  return value(kPrefixesSetting).toMap().value(recentEntryOf(address)).toString().toStdString();
}

void Settings::addRecent(const std::string& path, const std::string& prefix) {
  const QString entry = recentEntryOf(path);
  QStringList recent = value(kRecentSetting).toStringList();
  recent.removeAll(entry);
  recent.prepend(entry);
  recent = recent.mid(0, kMostRecent);
  setValue(kRecentSetting, recent);

  QVariantMap prefixes = value(kPrefixesSetting).toMap();
  prefixes.removeIf([&](QVariantMap::iterator each) { return each.key() == entry || !recent.contains(each.key()); });
  if (!prefix.empty()) prefixes[entry] = QString::fromStdString(prefix);
  if (prefixes != value(kPrefixesSetting).toMap()) setValue(kPrefixesSetting, prefixes);
  emit recentChanged();
}

void Settings::clearRecent() {
  setValue(kRecentSetting, QStringList());
  if (value(kPrefixesSetting).isValid()) setValue(kPrefixesSetting, QVariantMap());
  emit recentChanged();
}

QVariantMap Settings::document(const QString& name) const {
  return QJsonDocument::fromJson(value(name).toString().toUtf8()).toVariant().toMap();
}

void Settings::setDocument(const QString& name, const QVariantMap& document) {
  setValue(name, QString::fromUtf8(QJsonDocument::fromVariant(document).toJson(QJsonDocument::Compact)));
}

void Settings::setValue(const QString& name, const QVariant& value) {
  m_values[name] = value;
  if (!m_unsaved) return;
  {
    const std::lock_guard lock(m_unsaved->changing);
    const bool writerIsWaiting = !m_unsaved->values.isEmpty();
    m_unsaved->values[name] = value;
    if (writerIsWaiting) return;
  }
  GuiScheduler::instance().submit(Lane::Action, {}, [unsaved = m_unsaved](const Job&, const Scheduler::Post&) {
    const std::lock_guard lock(unsaved->writing);
    const QVariantMap values = unsaved->take();
    QSettings stored;
    for (auto entry = values.begin(); entry != values.end(); ++entry) stored.setValue(entry.key(), entry.value());
    return Scheduler::Callback();
  });
}

}  // namespace tdscope::ui
