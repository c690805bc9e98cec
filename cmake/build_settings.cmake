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

set(TDSCOPE_STANDARD_HEADERS
    <algorithm> <array> <cmath> <functional> <map> <memory> <optional> <set> <span> <stop_token> <string>
    <unordered_map> <variant> <vector>)
