find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS iostreams)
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

set(vectorised $<$<CONFIG:Release>:-O3> -fno-math-errno -fno-trapping-math)

# One library for each folder. A layer links only the layers it stands on.
function(tdscope_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "ON;USES;KERNELS")
  set(target tdscope_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  list(TRANSFORM LAYER_ON PREPEND tdscope_)
  target_link_libraries(${target} PUBLIC ${LAYER_ON} PRIVATE fmt::fmt ${LAYER_USES})
  if(LAYER_KERNELS)
    # Highway compiles a kernel once for each instruction set. These two add build time and no speed.
    target_link_libraries(${target} PRIVATE hwy::hwy)
    list(TRANSFORM LAYER_KERNELS PREPEND ${name}/)
    set(instruction_sets "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
    if(TDSCOPE_SANITIZERS STREQUAL "thread")
      # Threads meet in the same way under each. One with wide vectors stays, since TSan is slow for each access.
      set(instruction_sets "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3|HWY_AVX3_DL)")
    endif()
    set_source_files_properties(${LAYER_KERNELS} PROPERTIES
      COMPILE_DEFINITIONS "${instruction_sets}" COMPILE_OPTIONS "${vectorised}" SKIP_UNITY_BUILD_INCLUSION ON)
    if(NOT TDSCOPE_SANITIZERS)  # which optimise these layers below
      # Unoptimised, Highway does not inline its dispatch. The linker then keeps one file's for all, and that may choose
      # an instruction set for which another has no kernel.
      set_property(SOURCE ${LAYER_KERNELS} APPEND PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Release>>:-O2>)
    endif()
  endif()
endfunction()

tdscope_add_layer(platform USES rt)  # shm_open was not in libc before glibc 2.34
tdscope_add_layer(base ON platform USES TBB::tbb nlohmann_json::nlohmann_json simdjson::simdjson ${CMAKE_DL_LIBS})
target_link_libraries(tdscope_base PUBLIC Boost::headers)
tdscope_add_layer(vocabulary ON base USES dlpack::dlpack)
tdscope_add_layer(tensor ON vocabulary USES Boost::iostreams Eigen3::Eigen PkgConfig::Isal KERNELS convert.cpp)
# A fused product and sum would make a complex value's magnitude depend on the processor.
set_property(SOURCE tensor/convert.cpp APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=off)
tdscope_add_layer(dict ON tensor)
tdscope_add_layer(container ON dict)
# The container's operations take nanoseconds, so inlining them shows.
foreach(layer IN ITEMS tdscope_vocabulary tdscope_tensor tdscope_dict tdscope_container)
  target_compile_options(${layer} PRIVATE $<$<CONFIG:Release>:-O3>)
endforeach()
tdscope_add_layer(expression ON dict KERNELS kernels.cpp)
target_compile_options(tdscope_expression PRIVATE ${vectorised} -ffp-contract=off)
tdscope_add_layer(formats ON expression
  USES BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB PkgConfig::Blosc PkgConfig::Isal PkgConfig::Zstd PkgConfig::Lzf)
set_source_files_properties(formats/codecs/chunk_codecs.cpp PROPERTIES
  COMPILE_OPTIONS "${vectorised}" SKIP_UNITY_BUILD_INCLUSION ON)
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
tdscope_add_layer(analysis ON dict KERNELS moments_kernel.cpp bin_kernel.cpp extremes_kernel.cpp column_sums.cpp
  change_kernel.cpp float8_kernel.cpp)
# These wait for memory, and their sums have the lanes of AVX2 on every processor, so no wider variant is built.
set_property(SOURCE analysis/moments_kernel.cpp analysis/bin_kernel.cpp analysis/column_sums.cpp
  analysis/float8_kernel.cpp tensor/convert.cpp PROPERTY COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|(HWY_AVX2-1))")
# A compiler that fused a product and a sum on its own would make merged results depend on the processor.
target_compile_options(tdscope_analysis PRIVATE -ffp-contract=off)
set_source_files_properties(analysis/quantiles.cpp PROPERTIES
  COMPILE_OPTIONS "${vectorised}" SKIP_UNITY_BUILD_INCLUSION ON)
if(TDSCOPE_SANITIZERS)
  # The sanitizers' presets optimise less, which saves a third of the build. These layers touch every value.
  foreach(layer IN ITEMS tdscope_base tdscope_tensor tdscope_expression tdscope_analysis)
    target_compile_options(${layer} PRIVATE -O1)
  endforeach()
endif()
tdscope_add_layer(device ON formats)
tdscope_add_layer(query ON analysis device USES PkgConfig::Png PkgConfig::TurboJPEG)
tdscope_add_layer(write ON analysis formats)
tdscope_add_layer(actions ON write device)
tdscope_add_layer(inspect ON actions query)
tdscope_add_layer(sampling ON inspect)
tdscope_add_layer(lending ON device)
tdscope_add_layer(report ON inspect query USES Boost::headers ZLIB::ZLIB)
tdscope_add_layer(benchmarks ON vocabulary)
tdscope_add_layer(service ON report sampling lending benchmarks USES PkgConfig::TurboJPEG PkgConfig::Zstd)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp *.h)
set(build_name ${CMAKE_CURRENT_BINARY_DIR}/build_name.cpp)
add_custom_command(OUTPUT ${build_name} DEPENDS ${core_sources}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=${build_name}
          -P ${PROJECT_SOURCE_DIR}/cmake/build_name.cmake)
target_sources(tdscope_service PRIVATE ${build_name})
set_source_files_properties(${build_name} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# All of them, for the tests and the benchmarks. Their headers are not installed, and promise nothing.
add_library(tdscope_layers INTERFACE)
add_library(tdscope::layers ALIAS tdscope_layers)
target_link_libraries(tdscope_layers INTERFACE tdscope_service tdscope_container)

add_subdirectory(api)
