find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp core/*.cpp support/*.cpp reference/*.cpp)
add_executable(tdscope-bench ${sources})
target_link_libraries(tdscope-bench PRIVATE tdscope::core benchmark::benchmark fmt::fmt)

if(TDSCOPE_BUILD_WINDOW)
  file(GLOB window_sources CONFIGURE_DEPENDS ui/*.cpp)
  target_sources(tdscope-bench PRIVATE ${window_sources})
  target_link_libraries(tdscope-bench PRIVATE tdscope_ui)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS TDSCOPE_HAS_WINDOW)
endif()
