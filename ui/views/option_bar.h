#pragma once
#include <QVariantMap>
#include <QWidget>

#include <functional>
#include <map>
#include <optional>

class QLineEdit;

namespace tdscope::ui {

/// A view's controls, by name. Its state is only what the user has set, as plain values that can be saved.
class OptionBar final : public QWidget {
  Q_OBJECT
 public:
  struct Choice {
    QString value;
    QString title;
  };

  explicit OptionBar(QWidget* parent);

  /// `title` is the accessible name, and a caption if `captioned`.
  void addChoice(const QString& name, const QString& title, bool captioned, const QList<Choice>& choices = {});
  void addToggle(const QString& name, const QString& title);
  /// `lowestText`, if given, stands for the lowest number.
  void addNumber(const QString& name, const QString& title, std::pair<int, int> limits, int fallback,
                 const QString& lowestText = {});
  void addField(const QString& name, const QString& title);
  /// For a field of its own class, such as one for an expression, which is so many letters wide.
  void addField(const QString& name, const QString& title, QLineEdit* field, int letters);
  void addSlider(const QString& name, const QString& title);
  /// For a control that has no state.
  void addWidget(QWidget* control);

  /// The user's choice stands if it is among them, else `fallback`, else the first.
  void setChoices(const QString& name, const QList<Choice>& choices, const QString& fallback = {});
  /// Of a number or a slider.
  void setLimits(const QString& name, std::int64_t highest, int fallback = 0);
  void setShown(const QString& name, bool shown);

  [[nodiscard]] QString choice(const QString& name) const;
  [[nodiscard]] bool isOn(const QString& name) const { return m_state[name].toBool(); }
  [[nodiscard]] std::string text(const QString& name) const { return m_state[name].toString().trimmed().toStdString(); }
  [[nodiscard]] int number(const QString& name) const;
  /// Empty unless the field holds a finite number.
  [[nodiscard]] std::optional<double> real(const QString& name) const;

  [[nodiscard]] const QVariantMap& state() const { return m_state; }
  /// Neither gives a signal. A value needs no control.
  void restore(const QVariantMap& state);
  void put(const QString& name, const QVariant& value);
  /// As if by the user.
  void change(const QString& name, const QVariant& value);

 signals:
  void changed(const QString& name);

 private:
  struct Option {
    QWidget* group = nullptr;
    QWidget* control = nullptr;
    QVariant fallback;
    std::function<void(const QVariant&)> show;
  };
  void add(const QString& name, const QString& title, bool captioned, Option option);
  void refresh(const QString& name);

  std::map<QString, Option> m_options;
  QVariantMap m_state;
  bool m_refreshing = false;
};

}  // namespace tdscope::ui
