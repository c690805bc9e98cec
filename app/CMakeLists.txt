find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# The programs spend their time in the core, so optimising them further only slows the build.
add_compile_options($<IF:$<CONFIG:Release>,-O1,-O0>)

add_library(tdscope_interrupts STATIC interrupts.cpp)
target_link_libraries(tdscope_interrupts PRIVATE tdscope_base Threads::Threads)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tdscope-cli ${cli_sources})
target_link_libraries(tdscope-cli PRIVATE tdscope_operations tdscope_interrupts CLI11::CLI11 fmt::fmt)
add_dependencies(tdscope-cli tdscope_check_front_ends)
target_compile_definitions(tdscope-cli PRIVATE TDSCOPE_VERSION="${PROJECT_VERSION}")

if(TDSCOPE_BUILD_WINDOW)
  file(GLOB_RECURSE window_sources CONFIGURE_DEPENDS window/*.cpp)
  add_executable(tdscope ${window_sources})
  target_link_libraries(tdscope PRIVATE tdscope_ui tdscope_interrupts Qt6::Network CLI11::CLI11 PkgConfig::TurboJPEG)
  add_dependencies(tdscope tdscope_check_front_ends)
  target_compile_options(tdscope PRIVATE -O0)  # it parses the options, and hands over
  target_compile_definitions(tdscope PRIVATE TDSCOPE_VERSION="${PROJECT_VERSION}")
endif()

if(TDSCOPE_BUILD_PYTHON)
  add_subdirectory(python)
endif()
