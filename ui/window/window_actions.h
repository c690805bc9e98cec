#pragma once
#include <QObject>

#include "ui/panels/node_actions.h"
#include "ui/state/settings.h"
#include "ui/state/workspace.h"

class QAction;
class QMainWindow;
class QMenu;

namespace tdscope::ui {

/// The window's menus and tool bar. It names each action and knows when it applies; the window says what it does.
class WindowActions final : public QObject {
  Q_OBJECT
 public:
  WindowActions(QMainWindow& window, const Workspace& workspace, Settings& settings);

  QAction* const openFolder;
  QAction* const openFile;
  QAction* const openRemote;
  QAction* const openSample;
  QAction* const reload;
  QAction* const release;
  QAction* const createLike;
  QAction* const moveToDevice;
  QAction* const saveCopy;
  QAction* const exportValues;
  QAction* const exportPicture;
  QAction* const exportReport;
  QAction* const readAs;
  QAction* const groupDots;
  QAction* const allComponents;

  QAction* const asSteps;
  QAction* const nameChannels;
  QAction* const check;
  QAction* const findRows;
  QAction* const listEpisodes;
  QAction* const compare;
  QAction* const series;
  QAction* const derive;
  QAction* const overrideRows;
  QAction* const followLive;
  QAction* const stayOnNewest;

  QAction* const review;
  QAction* const keepEpisode;
  QAction* const dropEpisode;
  QAction* const unmarkEpisode;
  QAction* const noteEpisode;
  QAction* const previousEpisode;
  QAction* const nextEpisode;
  QAction* const filterKeys;
  QAction* const editIndex;
  QAction* const goToKey;
  QAction* const goToRow;
  QAction* const back;
  QAction* const forward;
  QAction* const play;
  QAction* const previousRow;
  QAction* const nextRow;
  QAction* const pinView;
  QAction* const resetViews;
  QAction* const showDetails;
  QAction* const maximisePanel;
  QAction* const floatPanel;
  QAction* const showBenchmarks;
  QAction* const benchmarkDataset;
  QAction* const prepare;
  QAction* const listShortcuts;
  QAction* const about;
  NodeActions* const node;
  QMenu* const panels;
  QMenu* const layouts;

 signals:
  void recentChosen(const std::string& path);

 private:
  [[nodiscard]] QAction* make(const char* name, const QString& text, const char* icon, const char* keys);
  void buildMenus(QMainWindow& window);
  void buildToolBar(QMainWindow& window);
  void addThemes(QMenu& menu);
  void listRecent();
  void enableFor(const Workspace& workspace);

  Settings& m_settings;
  QMenu* m_recent;
};

}  // namespace tdscope::ui
