#include "ui/state/key_drag.h"

#include <QCoreApplication>
#include <QDataStream>
#include <QIODevice>
#include <QMimeData>

#include "ui/common/qt_text.h"

namespace tdscope::ui {

DragCarrier& dragCarrier() {
  static DragCarrier carrier;
  return carrier;
}

QMimeData* toMimeData(const NodeRef& node) {
  QByteArrayList names;
  for (const std::string& name : node.key) names << QByteArray::fromStdString(name);
  QByteArray bytes;
  QDataStream(&bytes, QIODevice::WriteOnly) << QCoreApplication::applicationPid() << node.dataset << names;
  auto* data = new QMimeData;
  data->setData(kKeyMimeType, bytes);
  data->setText(keyText(node.key));
  return data;
}

std::optional<NodeRef> nodeIn(const QMimeData& data) {
  QDataStream stream(data.data(kKeyMimeType));
  qint64 process = 0;
  stream >> process;
  if (process != QCoreApplication::applicationPid()) return std::nullopt;
  NodeRef node;
  QByteArrayList names;
  stream >> node.dataset >> names;
  for (const QByteArray& name : names) node.key.push_back(name.toStdString());
  return node;
}

}  // namespace tdscope::ui
