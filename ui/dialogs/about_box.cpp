#include "ui/dialogs/about_box.h"

#include <QApplication>
#include <QMessageBox>

#include "ui/common/theme.h"

namespace tdscope::ui {

QDialog* makeAboutBox(QWidget* parent) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, QMessageBox::tr("About tdscope"),
                              "tdscope " + QApplication::applicationVersion(), QMessageBox::Close, parent);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setIconPixmap(themedIcon("tdscope").pixmap(64));
  box->setInformativeText(QMessageBox::tr(
      "An inspector for memory-mapped tensor dicts, built with Qt and QCustomPlot.\n\n"
      "It is free software under the GNU General Public License, version 3 or later, and comes with no warranty."));
  return box;
}

}  // namespace tdscope::ui
