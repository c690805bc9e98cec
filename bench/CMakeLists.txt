find_package(benchmark REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(tdscope-bench ${sources})
target_link_libraries(tdscope-bench PRIVATE tdscope::core benchmark::benchmark)
