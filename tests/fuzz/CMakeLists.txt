find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(ZLIB REQUIRED)

add_library(tdscope_parsers STATIC parsers.cpp sample_files.cpp sample_stores.cpp store_seeds.cpp wire_parsers.cpp)
target_link_libraries(tdscope_parsers PUBLIC tdscope_remote PRIVATE BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB
  PkgConfig::Blosc PkgConfig::Png PkgConfig::TurboJPEG PkgConfig::Zstd PkgConfig::Lzf)

# Always compiled, so that it is checked with the rest; only clang can link it.
add_library(tdscope_fuzz_target OBJECT fuzz_target.cpp)
target_link_libraries(tdscope_fuzz_target PUBLIC tdscope_parsers)
if(TDSCOPE_SANITIZERS MATCHES "fuzzer")
  add_executable(tdscope-fuzz)
  target_link_libraries(tdscope-fuzz PRIVATE tdscope_fuzz_target)
  target_link_options(tdscope-fuzz PRIVATE -fsanitize=fuzzer)
endif()
