#pragma once
#include <QAbstractTableModel>

#include <map>

#include "ui/episodes/episode_book.h"

namespace tdscope::ui {

/// A list of episodes, of which only the rows in sight are fetched. So it costs the same for any number of them.
class EpisodeModel final : public QAbstractTableModel {
  Q_OBJECT
 public:
  /// The added columns come after the return.
  enum class Field : std::uint8_t { Episode, Mark, Length, Return, Added, Ending, Note, Start };

  using QAbstractTableModel::QAbstractTableModel;
  ~EpisodeModel() override;

  /// What was fetched of the last list stays in sight until it is replaced.
  void setListed(const ListedEpisodesPtr& listed);
  void refetch();
  /// Null while it is being fetched.
  [[nodiscard]] const EpisodeSummary* episodeAt(int row) const;

  [[nodiscard]] Field fieldOf(int column) const;
  /// As a filter and an order name it.
  [[nodiscard]] std::string nameOf(int column) const;

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : m_rowCount; }
  [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 signals:
  void fetched();
  void failed(const QString& message);

 private:
  struct Page {
    EpisodePage rows;
    bool isStale = false;
  };

  void fetch(int page);
  [[nodiscard]] QString textOf(int row, int column) const;

  ListedEpisodesPtr m_listed;
  int m_rowCount = 0;
  std::map<int, Page> m_pages;
  mutable std::optional<int> m_wantedPage;
  bool m_hasFailed = false;
  LatestJob m_fetching;
};

}  // namespace tdscope::ui
