# How the core's libraries are declared.

set(vectorised "$<$<CONFIG:Release>:-O3;-fno-math-errno;-fno-trapping-math>")

# The library tdscope_NAME, of all sources under core/NAME or else under FOLDERS. It stands ON others of the core, and
# USES outside libraries privately.
function(tdscope_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 LIBRARY "" "" "FOLDERS;ON;USES")
  if(NOT LIBRARY_FOLDERS)
    set(LIBRARY_FOLDERS ${name})
  endif()
  list(TRANSFORM LIBRARY_FOLDERS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(tdscope_${name} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(tdscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  list(TRANSFORM LIBRARY_ON PREPEND tdscope_)
  target_link_libraries(tdscope_${name} PUBLIC ${LIBRARY_ON} PRIVATE fmt::fmt ${LIBRARY_USES})
  tdscope_precompile(standard tdscope_${name})
endfunction()

# Sources that Highway compiles once for each instruction set.
function(tdscope_add_kernels name)
  cmake_parse_arguments(PARSE_ARGV 1 KERNELS "UP_TO_AVX2" "" "")
  list(TRANSFORM KERNELS_UNPARSED_ARGUMENTS PREPEND ${name}/ OUTPUT_VARIABLE sources)
  target_link_libraries(tdscope_${name} PRIVATE hwy::hwy)
  set(left_out "HWY_SSSE3|HWY_AVX3_DL")  # which add build time and no speed
  if(TDSCOPE_DEV_BUILD OR TDSCOPE_SANITIZERS STREQUAL "thread")
    # Threads meet in the same way under each. One with wide vectors stays, since these builds are slow for each access.
    set(left_out "HWY_SSSE3|HWY_SSE4|(HWY_AVX2-1)")
  elseif(KERNELS_UP_TO_AVX2)
    set(left_out "HWY_SSSE3|(HWY_AVX2-1)")
  endif()
  # Unoptimised, Highway does not inline its dispatch. The linker then keeps one file's for all, and that may choose an
  # instruction set for which another has no kernel.
  set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(${left_out})"
    COMPILE_OPTIONS "$<IF:$<CONFIG:Release>,-O3,-O1>;-fno-math-errno;-fno-trapping-math"
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
endfunction()
