#pragma once
#include <QObject>

#include "ui/episodes/episode_book.h"
#include "ui/state/arrangement.h"
#include "ui/state/follower.h"

namespace tdscope::ui {

class DatasetPage;
class DockArea;
class EpisodesPage;
class PageStack;
class Panel;
class ViewArea;

/// In the order of their tabs.
enum class Question : std::uint8_t { Details, Problems, Find, Episodes, Compare, Series, Live };

/// The panels that start out as tabs below the views: the selection's details, and the questions one can ask.
class QuestionPanels final : public QObject {
  Q_OBJECT
 public:
  QuestionPanels(Workspace& workspace, Settings& settings, Arrangement& arrangement, const Follower& follower,
                 ViewArea& views, DockArea& docks);

  [[nodiscard]] const QList<Panel*>& tabs() const { return m_tabs; }
  [[nodiscard]] Panel& overlay() const { return *m_overlay; }
  void turnTo(Question question);
  /// Of the current dataset; null while nothing is open.
  [[nodiscard]] EpisodesPage* episodes() const;

 private:
  void addTab(const char* name, const QString& title, const std::function<DatasetPage*(int)>& make,
              bool isShared = false);
  void makeRoomFor(Panel* panel);
  void giveRoomBack();
  DatasetPage* wired(DatasetPage* page);
  void showOverlay();

  Workspace& m_workspace;
  Arrangement& m_arrangement;
  ViewArea& m_views;
  DockArea& m_docks;
  EpisodeBooks m_books;
  QList<Panel*> m_tabs;
  QList<PageStack*> m_stacks;  // for each tab; null for the details
  Panel* m_overlay;
  Panel* m_enlarged = nullptr;
  int m_heightBefore = 0;
  std::function<void()> m_onceFocused;
};

}  // namespace tdscope::ui
