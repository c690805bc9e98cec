#include "core/formats/hdf5/hdf5_library.h"

#include "core/base/error.h"
#include "core/base/installation.h"
#include "core/base/loaded_library.h"

namespace tdscope {

void* hdf5Symbol(const char* name) {
  static const auto* library = [] {  // never destroyed, as the mutex below
    const std::string& folder = installation().libraryFolder;
    return new LoadedLibrary((folder.empty() ? "" : folder + "/") + TDSCOPE_HDF5_LIBRARY, "HDF5 is not installed");
  }();
  return library->find<void>(name);
}

std::unique_lock<std::recursive_mutex> lockHdf5() {
  static auto* mutex = new std::recursive_mutex;  // never destroyed, since a handle may outlive main
  std::unique_lock lock(*mutex);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // or it prints each error; a thread-safe build keeps this per thread
  return lock;
}

void checkHdf5(std::int64_t result, const char* action) {
  if (result >= 0) return;
  std::string reason;
  const H5E_walk2_t keepDeepest = [](unsigned /*depth*/, const H5E_error2_t* error, void* out) -> herr_t {
    // Past a missing filter there is only the search for plugins.
    std::string& kept = *static_cast<std::string*>(out);
    if (error->desc != nullptr && kept.find("required filter") == std::string::npos) kept = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keepDeepest, &reason);
  H5Eclear2(H5E_DEFAULT);
  if (reason.find("version number") != std::string::npos) {
    throw Error(ErrorKind::Unsupported,
                "is in a later version of the format than the installed HDF5 library reads (" + reason + ")");
  }
  throw Error(ErrorKind::Format, std::string("HDF5 cannot ") + action + ": " + reason);
}

Hdf5Handle openHdf5File(const std::string& path) {
  // Kept for good, since closing it would clear the reason for a failure.
  static const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true);
  try {
    return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), "open the file"};
  } catch (const Error& error) {
    // Not for any other failure, since a SWMR reader does not notice that a file is cut short.
    if (error.cause().find("already open") == std::string::npos) throw;
  }
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, access), "open the file"};
}

std::string encodedHdf5Type(hid_t type) {
  std::size_t byteSize = 0;
  checkHdf5(H5Tencode(type, nullptr, &byteSize), "describe a type");
  std::string encoded(byteSize, '\0');
  checkHdf5(H5Tencode(type, encoded.data(), &byteSize), "describe a type");
  return encoded;
}

hid_t hdf5AccessWithinFile(hid_t kind) {
  const hid_t access = H5Pcreate(kind);
  H5Pset_elink_cb(
      access, [](auto... /*link*/) -> herr_t { return -1; }, nullptr);
  return access;
}

Hdf5Handle::Hdf5Handle(hid_t id, const char* action) : m_id(id) { checkHdf5(id, action); }

Hdf5Handle::~Hdf5Handle() {
  if (m_id < 0) return;
  const auto lock = lockHdf5();
  H5Idec_ref(m_id);
}

}  // namespace tdscope
