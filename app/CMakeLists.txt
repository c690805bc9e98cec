find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_library(tdscope_interrupts STATIC interrupts.cpp)
target_link_libraries(tdscope_interrupts PRIVATE tdscope_base Threads::Threads)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tdscope-cli ${cli_sources})
target_link_libraries(tdscope-cli PRIVATE tdscope::layers tdscope_interrupts CLI11::CLI11 fmt::fmt)
target_compile_options(tdscope-cli PRIVATE -fPIC)  # as the precompiled header was built
set_target_properties(tdscope-cli PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_precompile_headers(tdscope-cli REUSE_FROM tdscope_headers)
set_source_files_properties(cli/parser.cpp PROPERTIES COMPILE_DEFINITIONS TDSCOPE_VERSION="${PROJECT_VERSION}")

if(TDSCOPE_BUILD_WINDOW)
  file(GLOB window_sources CONFIGURE_DEPENDS window/*.cpp)
  add_executable(tdscope ${window_sources})
  target_link_libraries(tdscope PRIVATE tdscope_ui tdscope_interrupts CLI11::CLI11)
  target_compile_definitions(tdscope PRIVATE TDSCOPE_VERSION="${PROJECT_VERSION}")
endif()
