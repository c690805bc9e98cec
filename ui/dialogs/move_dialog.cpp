#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QStandardItemModel>

#include "ui/common/qt_text.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/path_edit.h"
#include "ui/dialogs/scope_editor.h"

namespace tdscope::ui {
namespace {

class MoveDialog final : public ActionDialog {
 public:
  MoveDialog(const Focus& focus, QWidget* parent)
      : ActionDialog(focus, tr("Move"), false, parent),
        m_device(new QComboBox(this)),
        m_folder(new PathEdit(focus.dataset, "-moved", this)),
        m_keep(new QCheckBox(tr("Keep the shared memory after Release and exit"), this)),
        m_dtype(new QComboBox(this)),
        m_floatsOnly(new QCheckBox(tr("Floating-point leaves only"), this)) {
    setObjectName("moveDialog");
    setWindowTitle(tr("Move to device"));
    m_device->setObjectName("device");
    m_device->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_device->setMaxVisibleItems(20);
    m_keep->setObjectName("keep");
    m_dtype->setObjectName("dtype");
    m_dtype->addItem(tr("unchanged"));
    for (const DTypeInfo& dtype : allDTypes()) m_dtype->addItem(shown(dtype.name));
    m_floatsOnly->setObjectName("floatsOnly");
    auto* cast = new QHBoxLayout;
    cast->addWidget(m_dtype);
    cast->addWidget(m_floatsOnly, 1);
    options().addRow(tr("&Device") + m_folder->onHost(), m_device);
    options().addRow(tr("&New folder") + m_folder->onHost(), m_folder);
    options().addRow(QString(), m_keep);
    options().addRow(tr("Dtype"), cast);

    // Starting the accelerators' drivers takes a moment, so they join the list afterwards.
    m_listing.askWithDrafts(tr("Looking for devices"), dataset(), DevicesRequest{},
                            [this](const std::vector<DeviceInfo>& devices, bool) {
                              addDevices(devices);
                              addDevices({{kSameDevice, "stay on the present device, and change only the dtype"}});
                            });

    connect(m_dtype, &QComboBox::currentIndexChanged, this,
            [this] { m_floatsOnly->setChecked(chosenDType() && isFloating(*chosenDType())); });
    for (QComboBox* box : {m_device, m_dtype})
      connect(box, &QComboBox::currentIndexChanged, this, &MoveDialog::showRelevantOptions);
    for (QCheckBox* box : {m_keep, m_floatsOnly}) connect(box, &QCheckBox::toggled, this, &MoveDialog::optionsChanged);
    connect(m_folder, &QLineEdit::textChanged, this, &MoveDialog::optionsChanged);
    showRelevantOptions();
    m_device->setFocus();
  }

 private:
  [[nodiscard]] std::string chosenDevice() const { return m_device->currentData().toString().toStdString(); }
  [[nodiscard]] std::optional<DType> chosenDType() const {
    return m_dtype->currentIndex() > 0 ? std::optional(parseDType(m_dtype->currentText().toStdString())) : std::nullopt;
  }
  [[nodiscard]] bool isDisk() const { return chosenDevice().starts_with("disk:"); }

  void addDevices(const std::vector<DeviceInfo>& devices) {
    for (const DeviceInfo& device : devices) {
      const QString name = shown(device.name);
      if (m_device->findData(name) >= 0) continue;
      m_device->addItem((device.available ? tr("%1  –  %2") : tr("%1  –  unavailable: %2"))
                            .arg(QString(name).remove(":FOLDER"), shown(device.description)),
                        name);
      static_cast<QStandardItemModel*>(m_device->model())->item(m_device->count() - 1)->setEnabled(device.available);
    }
  }

  void showRelevantOptions() {
    options().setRowVisible(m_folder, isDisk());
    options().setRowVisible(m_keep, chosenDevice() == "shm");
    m_floatsOnly->setEnabled(m_dtype->currentIndex() > 0);
    optionsChanged();
  }

  [[nodiscard]] bool isReady() const override { return m_device->count() > 0; }

  [[nodiscard]] AnyAction action() const override {
    MoveRequest request{scopeEditor().scope(), isDisk() ? "disk:" + m_folder->path() : chosenDevice()};
    request.keep = chosenDevice() == "shm" && m_keep->isChecked();
    request.dtype = chosenDType();
    if (request.dtype && m_floatsOnly->isChecked() != isFloating(*request.dtype))
      request.floatsOnly = m_floatsOnly->isChecked();
    return request;
  }

  QComboBox* m_device;
  PathEdit* m_folder;
  QCheckBox* m_keep;
  QComboBox* m_dtype;
  QCheckBox* m_floatsOnly;
  LatestJob m_listing{Lane::Scan};
};

}  // namespace

ActionDialog* makeMoveDialog(const Focus& focus, QWidget* parent) { return new MoveDialog(focus, parent); }

}  // namespace tdscope::ui
