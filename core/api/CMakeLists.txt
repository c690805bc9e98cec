# What other projects link. Every layer is inside it, so they need no other library's headers.
add_library(tdscope_core SHARED dataset.cpp)
add_library(tdscope::core ALIAS tdscope_core)
target_sources(tdscope_core PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/tdscope/dataset.h)
target_compile_features(tdscope_core PUBLIC cxx_std_20)
target_link_libraries(tdscope_core PRIVATE tdscope_analysis tdscope_open tdscope_sampling fmt::fmt)
target_link_options(tdscope_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(tdscope_core PROPERTIES
  OUTPUT_NAME tdscope EXPORT_NAME core VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
