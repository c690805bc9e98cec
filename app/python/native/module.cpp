#include "app/python/native/bindings.h"
#include "app/python/native/scans.h"
#include "core/base/text.h"

namespace tdscope::python {
namespace {

const char* errorClassOf(ErrorKind kind) {
  if (kind == ErrorKind::NoSuchKey) return "MissingKeyError";
  return kind == ErrorKind::NoSuchFile ? "MissingPathError" : "Error";
}

void raiseInPython(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    const nb::object kind = nb::module_::import_("tdscope._errors").attr(errorClassOf(error.kind()));
    const std::string message = error.kind() == ErrorKind::Lossy
                                    ? printableLines(error.what()) + "\nTo accept that, pass allow_loss=True."
                                    : printable(error.what());
    PyErr_SetObject(kind.ptr(), kind(message, error.file(), error.cause()).ptr());
  }
}

void bindAll(nb::module_& module) {
  nb::set_leak_warnings(false);  // a dataset in a global variable is no leak
  nb::register_exception_translator(raiseInPython);
  module.attr("version") = TDSCOPE_VERSION;
  module.def("printable", [](const std::string& text) { return printable(text); });
  module.def("format_key", [](const Key& key) { return formatKey(key); });
  module.def("records", recordsOf);
  bindCalls(module);
  bindScans(module);
  SnapshotClass snapshot(module, "Snapshot");
  bindOpening(module, snapshot);
  bindOperations(module, snapshot);
  bindValues(module, snapshot);
  bindSharing(module);
}

}  // namespace
}  // namespace tdscope::python

NB_MODULE(_native, module) { tdscope::python::bindAll(module); }  // NOLINT
