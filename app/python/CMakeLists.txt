# The package is put together in python/tdscope under the build folder, and a wheel is its `python` component.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.4 CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/tdscope)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
# From Python 3.12 on, one module serves every later version.
set(CMAKE_UNITY_BUILD OFF)
nanobind_add_module(_native STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NB_DOMAIN tdscope ${sources})
set_target_properties(_native PROPERTIES UNITY_BUILD ${TDSCOPE_UNITY_BUILD} LIBRARY_OUTPUT_DIRECTORY ${package})
get_target_property(nanobind_library _native LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
target_compile_options(${nanobind_library} PRIVATE -w -O2)
target_link_libraries(_native PRIVATE tdscope_operations Threads::Threads)
target_compile_definitions(_native PRIVATE TDSCOPE_VERSION="${PROJECT_VERSION}")
# No other library in the process may see our symbols, or put its own in their place.
target_link_options(_native PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
if(TDSCOPE_RELOCATABLE)
  target_link_options(_native PRIVATE -static-libstdc++) # the process may have loaded an older one
endif()
add_dependencies(_native tdscope_check_front_ends)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tdscope tdscope/*.*)
file(MAKE_DIRECTORY ${package}/programs)
file(GLOB old_links ${package}/*.py)
file(REMOVE ${old_links} ${package}/py.typed)
foreach(script IN LISTS scripts)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tdscope/${script} ${package}/${script} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/programs/bin SYMBOLIC)
add_custom_command(TARGET _native POST_BUILD
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_keyword_types.py ${package})

if(SKBUILD)
  if(NOT SKBUILD_PROJECT_VERSION STREQUAL PROJECT_VERSION)
    message(FATAL_ERROR "pyproject.toml must have the version ${PROJECT_VERSION} too")
  endif()
  install(TARGETS _native DESTINATION tdscope COMPONENT python)
  install(FILES ${package}/_keywords.pyi DESTINATION tdscope COMPONENT python)
endif()
