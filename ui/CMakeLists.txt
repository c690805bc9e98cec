file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(tdscope_ui STATIC ${sources})
set_target_properties(tdscope_ui PROPERTIES AUTOMOC ON)
target_link_libraries(tdscope_ui PUBLIC tdscope_operations Qt6::Widgets Qt6::PrintSupport Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
# What replaces a function that a later Qt deprecates is not in 6.4.
target_compile_definitions(tdscope_ui PUBLIC QT_WARN_DEPRECATED_UP_TO=0x060400)
# Widgets spend their time inside Qt, so optimising them further only slows the build.
target_compile_options(tdscope_ui PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
tdscope_precompile(widgets tdscope_ui)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(tdscope_ui icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${icons})
