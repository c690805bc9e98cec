# Writes the source of buildName(). The wire's format follows the core's structs, so any change to the core makes
# another name. Takes ROOT, VERSION and OUTPUT.
file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/core/*.cpp ${ROOT}/core/*.h)
foreach(source IN LISTS sources)
  file(SHA256 ${ROOT}/${source} digest)
  string(APPEND digests "${digest} ${source}\n")
endforeach()
string(SHA256 digest "${digests}")
string(SUBSTRING ${digest} 0 12 digest)
file(WRITE ${OUTPUT} "namespace tdscope {\nconst char* buildName() { return \"${VERSION}-${digest}\"; }\n}\n")
