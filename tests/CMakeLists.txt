find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
find_package(dlpack REQUIRED)
find_package(hwy REQUIRED)
# Tests spend their time in the code under test, so optimising them only slows the build.
add_compile_options(-O0)
if(Qt6_VERSION MATCHES "^6\\.8\\.")
  add_compile_options(-Wno-conversion) # its QTRY macros narrow their timeout
endif()
add_subdirectory(fuzz)
set(CMAKE_AUTOMOC ON)

add_library(tdscope_test_support STATIC support/fixtures.cpp support/test_registry.cpp)
target_link_libraries(tdscope_test_support PUBLIC tdscope::layers Qt6::Test PRIVATE hwy::hwy)

add_library(stand_in_cuda MODULE support/stand_in_cuda.cpp)

function(tdscope_add_test_class name target class)
  # Qt Test's own crash handler would replace the one that turns a lost page into an error.
  add_test(NAME ${name} COMMAND ${target} ${class} -nocrashhandler)
  # pocl replaces the signal stack, which ASan would then fail to free. A sanitizer's usual status 1 would pass for a
  # command's findings. GCC 12's ASan misjudges the extent of a loaded library's thread-local block when the block
  # happens to start 16 bytes into a page, and the leak check then crashes (google/sanitizers#1322).
  set_property(TEST ${name} PROPERTY ENVIRONMENT ${ARGN}
    ASAN_OPTIONS=use_sigaltstack=0:exitcode=99:intercept_tls_get_addr=0
    UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
    TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/races.supp
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp
    POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl)
endfunction()

# One program for a folder, and one CTest test for each class in it. With ALSO_THROUGH_LOOPBACK, each class runs a second
# time with every request and answer serialised, unless it is about another machine anyway.
function(tdscope_add_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 TESTS "ALSO_THROUGH_LOOPBACK" "" "LINK")
  set(target tdscope-${folder}-tests)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
  # Compiled apart from the program, which has to wait for the other programs that it runs.
  add_library(tdscope_${folder}_tests OBJECT ${sources})
  target_link_libraries(tdscope_${folder}_tests PUBLIC tdscope_test_support ${TESTS_LINK})
  target_compile_definitions(tdscope_${folder}_tests PRIVATE TDSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_executable(${target})
  set_target_properties(${target} PROPERTIES AUTOMOC OFF)
  target_link_libraries(${target} PRIVATE tdscope_${folder}_tests)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} registration REGEX "^TDSCOPE_TEST")
    if(registration MATCHES "\\((.+)\\)")
      set(class ${CMAKE_MATCH_1})
      tdscope_add_test_class(${folder}/${class} ${target} ${class} TDSCOPE_LOOPBACK=0)
      if(TESTS_ALSO_THROUGH_LOOPBACK AND NOT class MATCHES "^Remote")
        tdscope_add_test_class(loopback/${folder}/${class} ${target} ${class} TDSCOPE_LOOPBACK=1)
        # That run passes through all the code that this one does, so the slowest preset leaves this one out.
        set_property(TEST ${folder}/${class} PROPERTY LABELS repeated)
      endif()
    endif()
  endforeach()
endfunction()

tdscope_add_tests(core LINK tdscope_parsers tdscope::core dlpack::dlpack PkgConfig::HDF5)
add_dependencies(tdscope-core-tests stand_in_cuda)
target_compile_definitions(tdscope_core_tests PRIVATE TDSCOPE_STAND_IN_CUDA="$<TARGET_FILE:stand_in_cuda>")

tdscope_add_tests(cli ALSO_THROUGH_LOOPBACK LINK tdscope_parsers PkgConfig::HDF5)
tdscope_precompile(tests tdscope_cli_tests tdscope_core_tests)  # in this order, since the second has more definitions
add_dependencies(tdscope-cli-tests tdscope-cli)
# Each release's example, as it was then.
file(GLOB released_examples CONFIGURE_DEPENDS released/*/example/main.cpp)
foreach(source IN LISTS released_examples)
  string(REGEX REPLACE ".*/([^/]+)/example/main.cpp" "released-example-\\1" example ${source})
  add_executable(${example} ${source})
  target_link_libraries(${example} PRIVATE tdscope::core dlpack::dlpack)
  add_dependencies(tdscope-cli-tests ${example})
endforeach()

if(TDSCOPE_BUILD_WINDOW)
  tdscope_add_tests(ui ALSO_THROUGH_LOOPBACK LINK tdscope_ui tdscope_parsers)
  tdscope_precompile(widget_tests tdscope_ui_tests)
  add_dependencies(tdscope-ui-tests tdscope tdscope-cli)
  # The longest start first, so that no core idles at the end.
  set_tests_properties(ui/RandomWalkTest loopback/ui/RandomWalkTest PROPERTIES COST 100)
endif()

if(TDSCOPE_BUILD_BENCHMARKS)
  # Only that every case runs, and that each reference case has the right result; how fast is not for a test to say.
  set(bench_program $<IF:$<BOOL:${TDSCOPE_BUILD_WINDOW}>,tdscope-bench-views,tdscope-bench>)
  add_test(NAME bench/runs COMMAND $<TARGET_FILE:${bench_program}> --benchmark_min_time=0
    "--benchmark_filter=-like/10000|tree/10000|remote/first_picture/[^l]|remote/exact_line/(1|16)/|remote/.*/(heatmap|record)")
  set_tests_properties(bench/runs PROPERTIES ENVIRONMENT TDSCOPE_BENCH_MIB=4
    FAIL_REGULAR_EXPRESSION "Failed to match;ERROR OCCURRED")
  add_dependencies(tdscope-cli-tests tdscope-bench)
  if(TDSCOPE_BUILD_WINDOW)
    add_dependencies(tdscope-ui-tests tdscope-bench-views)
  endif()
endif()
