# One Debian package for each component. What they link is found by dpkg-shlibdeps; what they load is named here.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tdscope authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

execute_process(COMMAND dpkg-query --search ${TDSCOPE_HDF5_LIBRARY} OUTPUT_VARIABLE hdf5_package ERROR_QUIET)
string(REGEX MATCH "^[^:]+" hdf5_package "${hdf5_package}")

set(CPACK_DEBIAN_WINDOW_PACKAGE_NAME tdscope)
set(CPACK_DEBIAN_WINDOW_PACKAGE_DEPENDS "tdscope-cli (= ${PROJECT_VERSION}), qt6-qpa-plugins")
set(CPACK_DEBIAN_WINDOW_PACKAGE_RECOMMENDS "fonts-dejavu-core, hicolor-icon-theme, shared-mime-info")
set(CPACK_DEBIAN_WINDOW_DESCRIPTION "The desktop program: browse and plot the replay buffers, datasets and weights
of tensordict and TorchRL, at any size.")

set(CPACK_DEBIAN_CLI_PACKAGE_NAME tdscope-cli)
set(CPACK_DEBIAN_CLI_PACKAGE_DEPENDS "${hdf5_package}")
set(CPACK_DEBIAN_CLI_PACKAGE_SUGGESTS "bash-completion, ocl-icd-libopencl1")
set(CPACK_DEBIAN_CLI_DESCRIPTION "The command line, which needs neither Qt nor a display: list, check, compare
and copy datasets, write HTML reports, and run the benchmarks.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libtdscope0)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "${hdf5_package}")
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The C++ library, which opens datasets and hands their tensors over through
DLPack.")

set(CPACK_DEBIAN_HEADERS_PACKAGE_NAME libtdscope-dev)
set(CPACK_DEBIAN_HEADERS_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_HEADERS_PACKAGE_DEPENDS "libtdscope0 (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_HEADERS_PACKAGE_RECOMMENDS libdlpack-dev)
set(CPACK_DEBIAN_HEADERS_DESCRIPTION "The header, the CMake files and an example for the C++ library.")

include(CPack)
