#pragma once
#include <QByteArray>
#include <QObject>
#include <QVariantMap>

#include <memory>
#include <string>
#include <vector>

namespace tdscope::ui {

/// What is remembered between runs. It is read once, before there is a window to hold up, and written on a worker.
class Settings final : public QObject {
  Q_OBJECT
 public:
  /// Settings that are not `lasting` start empty and are never written.
  explicit Settings(bool lasting = true);

  /// Newest first.
  [[nodiscard]] std::vector<std::string> recentPaths() const;
  /// `path` may be an address, and `prefix` is then that of its route.
  void addRecent(const std::string& path, const std::string& prefix = {});
  /// The one with which a recent address was last opened.
  [[nodiscard]] std::string prefixOf(const std::string& address) const;
  void clearRecent();

  [[nodiscard]] QVariant value(const QString& name, const QVariant& fallback = {}) const {
    return m_values.value(name, fallback);
  }
  void setValue(const QString& name, const QVariant& value);
  /// A setting that is kept as a JSON object; empty if there is none.
  [[nodiscard]] QVariantMap document(const QString& name) const;
  void setDocument(const QString& name, const QVariantMap& document);

 signals:
  void recentChanged();

 private:
  struct Unsaved;
  QVariantMap m_values;
  std::shared_ptr<Unsaved> m_unsaved;  // null unless they last
};

}  // namespace tdscope::ui
