set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Position-independent code would otherwise inline no function that another file can call.
add_compile_options(-fno-semantic-interposition)

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wnon-virtual-dtor -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 raises these falsely inside std::string's operator+ and std::variant's move.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # And this one wherever it inlines the copy of a Boost small_vector.
  add_compile_options(-Wno-stringop-overread)
else()
  add_compile_options(-Wno-sign-conversion)
endif()
if(TDSCOPE_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
if(TDSCOPE_SANITIZERS)
  add_compile_options(-fsanitize=${TDSCOPE_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TDSCOPE_SANITIZERS})
endif()

# Each target is compiled as one unit. Most of a file's time would otherwise go into headers and templates that its
# neighbours use too. So no two files of a target may use one name in their anonymous namespaces.
option(TDSCOPE_UNITY_BUILD "Compile each target as one unit" ON)
option(TDSCOPE_DEV_BUILD "Rebuild quickly after an edit: small units, over precompiled headers" OFF)
set(CMAKE_UNITY_BUILD ${TDSCOPE_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(TDSCOPE_DEV_BUILD)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
endif()

# In a dev build, the targets share cmake/precompiled/KIND.h. The first to name a kind compiles it for the others, which
# must have the same options.
function(tdscope_precompile kind)
  if(NOT TDSCOPE_DEV_BUILD)
    return()
  endif()
  foreach(target IN LISTS ARGN)
    get_property(owner GLOBAL PROPERTY tdscope_precompiled_${kind})
    if(owner)
      target_precompile_headers(${target} REUSE_FROM ${owner})
    else()
      target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled/${kind}.h)
      set_property(GLOBAL PROPERTY tdscope_precompiled_${kind} ${target})
    endif()
  endforeach()
endfunction()

# moc needs no library, so Qt's targets can compile while the core does.
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)

find_program(TDSCOPE_CCACHE ccache)
if(TDSCOPE_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${TDSCOPE_CCACHE})
endif()
