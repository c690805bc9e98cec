#pragma once
#include <QLineEdit>

#include <string>

namespace tdscope::ui {

/// The path of a folder to be made, with a button that browses for where.
class PathEdit final : public QLineEdit {
 public:
  /// Suggests a place beside `source`, named after it with `suffix`.
  PathEdit(const std::string& source, const QString& suffix, QWidget* parent);

  /// With a leading ~ expanded.
  [[nodiscard]] std::string path() const;

 private:
  void browse();
};

}  // namespace tdscope::ui
