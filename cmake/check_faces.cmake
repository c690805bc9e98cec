# Fails if the window or the command line reaches past the service. Run with -DROOT=<the source folder> -P.
# The headers that they may include are held to the same rule, so nothing gets through one of those either.
file(GLOB_RECURSE faces RELATIVE ${ROOT} ${ROOT}/ui/*.h ${ROOT}/ui/*.cpp ${ROOT}/app/*.h ${ROOT}/app/*.cpp
  ${ROOT}/core/platform/*.h ${ROOT}/core/base/*.h ${ROOT}/core/vocabulary/*.h ${ROOT}/core/benchmarks/*.h)
file(GLOB door RELATIVE ${ROOT} ${ROOT}/core/service/*.h)

foreach(name IN LISTS faces door)
  file(READ ${ROOT}/${name} text)
  string(REGEX MATCHALL "#include [\"<][./]*core/[^\">]*" includes "${text}")
  string(REGEX MATCH "#include .core/benchmarks/runner\\.h" runner "${text}")
  list(FILTER includes EXCLUDE REGEX "core/((platform|base|vocabulary|benchmarks)/[a-z_/]+|service/[a-z_]+)\\.h$")
  if(includes OR runner)
    message(SEND_ERROR "${name} reaches past the service: ${includes} ${runner}")
  endif()

  string(REGEX REPLACE "\"[^\"\n]*\"|//[^\n]*|enum class [^}]*" "" code "${text}")
  if(code MATCHES "[^A-Za-z0-9_:](tdscope::)?(Dataset|Node|Tensor|TensorDict|Source)(Ptr)?[^A-Za-z0-9_]")
    message(SEND_ERROR "${name} names ${CMAKE_MATCH_2}, which only the core may hold; ask the service instead")
  endif()
endforeach()
