find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp support/*.cpp reference/*.cpp)
add_library(tdscope_bench_cases OBJECT ${sources})
target_link_libraries(tdscope_bench_cases PUBLIC tdscope::layers benchmark::benchmark fmt::fmt)
file(READ core/python_timing.py script)
file(CONFIGURE OUTPUT python_timing.inc CONTENT "R\"python(@script@)python\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS core/python_timing.py)
target_include_directories(tdscope_bench_cases PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(tdscope-bench main.cpp)
target_link_libraries(tdscope-bench PRIVATE tdscope_bench_cases)

# The same with the window's cases too. It is a program apart so that a server can do without Qt.
if(TDSCOPE_BUILD_WINDOW)
  file(GLOB window_sources CONFIGURE_DEPENDS ui/*.cpp)
  add_executable(tdscope-bench-views main.cpp ${window_sources})
  target_link_libraries(tdscope-bench-views PRIVATE tdscope_bench_cases tdscope_ui)
  target_compile_definitions(tdscope-bench-views PRIVATE TDSCOPE_HAS_WINDOW)
  add_dependencies(tdscope-bench-views tdscope-cli tdscope-bench)  # the server and the link of the remote cases
endif()
