find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS iostreams)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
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

# The precompiled header has a target of its own, so that no layer's private definitions end up in it.
file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_library(tdscope_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
target_link_libraries(tdscope_headers PRIVATE fmt::fmt)
target_precompile_headers(tdscope_headers PRIVATE ${TDSCOPE_STANDARD_HEADERS} <filesystem> <fmt/core.h>)

# One library for each folder. A layer links only the layers it stands on.
function(tdscope_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "ON;USES;KERNELS")
  set(target tdscope_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  list(TRANSFORM LAYER_ON PREPEND tdscope_)
  target_link_libraries(${target} PUBLIC ${LAYER_ON} PRIVATE fmt::fmt ${LAYER_USES})
  target_precompile_headers(${target} REUSE_FROM tdscope_headers)
  if(LAYER_KERNELS)
    # Highway compiles a kernel once for each instruction set. These two add build time and no speed.
    target_link_libraries(${target} PRIVATE hwy::hwy)
    list(TRANSFORM LAYER_KERNELS PREPEND ${name}/)
    set_source_files_properties(${LAYER_KERNELS} PROPERTIES
      COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)"
      COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math"
      SKIP_PRECOMPILE_HEADERS ON
      SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()

tdscope_add_layer(base USES TBB::tbb nlohmann_json::nlohmann_json simdjson::simdjson ${CMAKE_DL_LIBS})
tdscope_add_layer(tensor ON base USES Boost::iostreams Eigen3::Eigen KERNELS convert.cpp)
# GCC 12 fails on Eigen's prefetches in an unoptimised build with the precompiled header.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Release")
  set_source_files_properties(tensor/layers.cpp PROPERTIES
    COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
endif()
tdscope_add_layer(dict ON tensor)
# The container's operations take nanoseconds, so calls between its files would be much of their time.
foreach(layer IN ITEMS tdscope_tensor tdscope_dict)
  set_target_properties(${layer} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${layer} PRIVATE $<$<CONFIG:Release>:-O3>)
endforeach()
tdscope_add_layer(expression ON dict)
set_source_files_properties(expression/computed.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;-fno-math-errno;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
tdscope_add_layer(formats ON expression USES BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB)
# HDF5 is loaded on first use, under the name that linking it would have recorded.
list(GET HDF5_LINK_LIBRARIES 0 hdf5_library)
file(REAL_PATH ${hdf5_library} hdf5_library)
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" hdf5_library ${hdf5_library})
set(TDSCOPE_HDF5_LIBRARY ${hdf5_library} PARENT_SCOPE)
target_include_directories(tdscope_formats SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
target_compile_definitions(tdscope_formats PRIVATE TDSCOPE_HDF5_LIBRARY="${hdf5_library}")
tdscope_add_layer(analysis ON dict KERNELS moments_kernel.cpp bin_kernel.cpp extremes_kernel.cpp column_sums.cpp)
tdscope_add_layer(device ON formats)
tdscope_add_layer(query ON analysis device)
tdscope_add_layer(actions ON analysis device)
tdscope_add_layer(inspect ON actions)
tdscope_add_layer(report ON inspect query USES Boost::headers ZLIB::ZLIB)
tdscope_add_layer(benchmarks ON base)

# All of them, for our own programs. Their headers are not installed, and promise nothing.
add_library(tdscope_layers INTERFACE)
add_library(tdscope::layers ALIAS tdscope_layers)
target_link_libraries(tdscope_layers INTERFACE tdscope_report tdscope_benchmarks)

add_subdirectory(api)
