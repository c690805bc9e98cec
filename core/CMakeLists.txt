find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS iostreams)
find_package(dlpack REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)  # 3.4 or 5, and the latter refuses a request for the former
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HDF5 REQUIRED IMPORTED_TARGET GLOBAL hdf5>=1.10.7)
# Later releases still offer the functions of 1.10, under these names only if asked.
target_compile_definitions(PkgConfig::HDF5 INTERFACE H5_USE_110_API)
pkg_check_modules(Blosc REQUIRED IMPORTED_TARGET GLOBAL blosc>=1.21)
pkg_check_modules(Isal REQUIRED IMPORTED_TARGET GLOBAL libisal>=2.30)
pkg_check_modules(Lzf REQUIRED IMPORTED_TARGET GLOBAL liblzf)
pkg_check_modules(Png REQUIRED IMPORTED_TARGET GLOBAL libpng>=1.6)
pkg_check_modules(TurboJPEG REQUIRED IMPORTED_TARGET GLOBAL libturbojpeg>=2.1)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

include(${PROJECT_SOURCE_DIR}/cmake/core_library.cmake)

# From the bottom up. A library may include only those that it stands on, directly or not.
tdscope_add_library(platform USES rt)  # shm_open was not in libc before glibc 2.34
tdscope_add_library(base ON platform USES TBB::tbb ${CMAKE_DL_LIBS})
target_link_libraries(tdscope_base PUBLIC Boost::headers)
tdscope_add_library(serial ON base USES nlohmann_json::nlohmann_json simdjson::simdjson)
tdscope_add_library(vocabulary ON serial USES dlpack::dlpack)
tdscope_add_library(tensor ON vocabulary USES Boost::iostreams Eigen3::Eigen PkgConfig::Isal)
tdscope_add_library(dict ON tensor)
tdscope_add_library(container ON dict)
tdscope_add_library(expression ON dict)
tdscope_add_library(analysis ON dict)
tdscope_add_library(scan ON dict USES PkgConfig::Zstd)
tdscope_add_library(io ON dict
  USES BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB PkgConfig::Blosc PkgConfig::Isal PkgConfig::Zstd PkgConfig::Lzf)
tdscope_add_library(formats ON io expression)
tdscope_add_library(steps FOLDERS episodes/layouts episodes/finder ON formats scan)
tdscope_add_library(open ON steps)
tdscope_add_library(device ON open)
tdscope_add_library(tokens ON steps)
tdscope_add_library(views ON analysis device tokens USES PkgConfig::Png PkgConfig::TurboJPEG)
tdscope_add_library(write ON analysis open)
tdscope_add_library(actions ON write device)
tdscope_add_library(search ON views write)
tdscope_add_library(check ON search)
tdscope_add_library(compare ON analysis expression scan)
tdscope_add_library(episodes FOLDERS episodes/table episodes/marks episodes/saving episodes/live ON search)
tdscope_add_library(sampling ON steps)
tdscope_add_library(process ON device)
tdscope_add_library(report ON check USES ZLIB::ZLIB)
tdscope_add_library(benchmarks ON vocabulary)
tdscope_add_library(cluster ON open)
tdscope_add_library(service ON actions benchmarks cluster compare episodes process report sampling
  USES PkgConfig::TurboJPEG)
tdscope_add_library(remote ON service USES PkgConfig::Zstd)
tdscope_add_library(operations ON remote)
target_compile_options(tdscope_operations PRIVATE $<$<CONFIG:Release>:-O1>)  # it spends its time in the others

# The kernels of these two wait for memory, and their sums have the lanes of AVX2 on every processor, so no wider variant
# is built. Nor may the compiler fuse a product and a sum, which would make a result depend on the processor.
tdscope_add_kernels(tensor UP_TO_AVX2 convert.cpp)
tdscope_add_kernels(analysis UP_TO_AVX2
  kernels/moments_kernel.cpp kernels/bin_kernel.cpp kernels/column_sums.cpp kernels/float8_kernel.cpp)
tdscope_add_kernels(analysis kernels/extremes_kernel.cpp kernels/change_kernel.cpp kernels/sieve_kernel.cpp)
tdscope_add_kernels(expression kernels.cpp)
set_property(SOURCE tensor/convert.cpp APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=off)
target_compile_options(tdscope_analysis PRIVATE -ffp-contract=off)
target_compile_options(tdscope_expression PRIVATE ${vectorised} -ffp-contract=off)
set_source_files_properties(io/codecs/chunk_codecs.cpp analysis/quantiles.cpp PROPERTIES
  COMPILE_OPTIONS "${vectorised}" SKIP_UNITY_BUILD_INCLUSION ON)
# Eigen is slow to compile, and its intrinsics do not compile after a precompiled header.
set_source_files_properties(tensor/linear.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
# The container's operations take nanoseconds, so inlining them shows.
foreach(library IN ITEMS tdscope_vocabulary tdscope_tensor tdscope_dict tdscope_container)
  target_compile_options(${library} PRIVATE $<$<CONFIG:Release>:-O3>)
endforeach()
if(TDSCOPE_SANITIZERS)
  # The sanitizers' presets optimise less, which saves a third of the build. These touch every value.
  foreach(library IN ITEMS tdscope_base tdscope_tensor tdscope_expression tdscope_analysis)
    target_compile_options(${library} PRIVATE -O1)
  endforeach()
endif()

# HDF5 is loaded on first use, under the name that linking it would have recorded.
list(GET HDF5_LINK_LIBRARIES 0 hdf5_library)
file(REAL_PATH ${hdf5_library} hdf5_library)
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" hdf5_library ${hdf5_library})
set(TDSCOPE_HDF5_LIBRARY ${hdf5_library} PARENT_SCOPE)
if(TDSCOPE_RELOCATABLE)
  cmake_path(GET hdf5_library FILENAME hdf5_library)
endif()
target_include_directories(tdscope_formats SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
target_compile_definitions(tdscope_formats PRIVATE H5_USE_110_API TDSCOPE_HDF5_LIBRARY="${hdf5_library}")

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp *.h)
set(build_name ${CMAKE_CURRENT_BINARY_DIR}/build_name.cpp)
add_custom_command(OUTPUT ${build_name} DEPENDS ${core_sources}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=${build_name}
          -P ${PROJECT_SOURCE_DIR}/cmake/build_name.cmake)
target_sources(tdscope_cluster PRIVATE ${build_name})
set_source_files_properties(${build_name} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

# All of them, for the tests and the benchmarks. Their headers are not installed, and promise nothing.
add_library(tdscope_layers INTERFACE)
add_library(tdscope::layers ALIAS tdscope_layers)
target_link_libraries(tdscope_layers INTERFACE tdscope_operations tdscope_container)

add_subdirectory(api)
