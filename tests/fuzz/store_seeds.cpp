#include "tests/fuzz/store_seeds.h"

#include "tests/fuzz/sample_stores.h"

namespace tdscope::test {
namespace {

std::string asOneInput(const NamedFiles& files) {
  std::string input;
  for (const auto& [name, content] : files)
    input.append(name).append(kBetweenFiles).append(content).append(kBetweenFiles);
  return input;
}

}  // namespace

std::vector<std::string> zarrSeeds() {
  const std::string sharding =
      R"({"name":"transpose","configuration":{"order":[1,0]}},{"name":"sharding_indexed","configuration":{"chunk_shape":[1,2],)"
      R"("codecs":[{"name":"bytes","configuration":{"endian":"big"}},"zstd"],"index_codecs":["bytes","crc32c"]}})";
  const std::string strings("\2\0\0\0\1\0\0\0a\2\0\0\0\0b", 15);
  return {
      asOneInput(
          {{"zarr.json",
            R"({"zarr_format":3,"node_type":"group","attributes":{"__tensordict__":{"batch_size":[3],"names":["t"]}}})"},
           {"x/zarr.json", zarrArrayOf({3, 2}, {2, 2}, sharding)},
           {"x/c/0/0", shardOf({encodedBy("zstd", countingInts(2)), ""})},
           {"y/zarr.json", zarrArrayOf({3}, {4}, R"("bytes")", 7)},
           {"y/c/0", countingInts(4)}}),
      asOneInput(
          {{".zgroup", R"({"zarr_format":2})"},
           {"r/.zarray",
            R"({"zarr_format":2,"shape":[3,2],"chunks":[2,1],"order":"F","fill_value":"AQIDBA==","dtype":)"
            R"([["a","|u1"],["b",">i2",[1]],["c","|S1"]],"compressor":{"id":"zlib"},"filters":[{"id":"shuffle"}]})"},
           {"r/0.1", encodedBy("zlib", countingInts(2))},
           {"s/.zarray", R"({"zarr_format":2,"shape":[3],"chunks":[2],"dtype":"|O","filters":[{"id":"vlen-bytes"}]})"},
           {"s/0", strings},
           {"n/.zarray", R"({"zarr_format":2,"shape":[3],"chunks":[3],"dtype":"|u1"})"},
           {"n/.zattrs", R"({"__tensordict_non_tensor__":{"encoding":"json"}})"},
           {"n/0", "[1]"}})};
}

std::vector<std::string> checkpointFolderSeeds() {
  return {asOneInput(distributedCheckpoint()), asOneInput(torchRlCheckpoint())};
}

std::vector<std::string> codecSeeds() {
  const std::string values = countingInts(16) + std::string(192, '\0');
  return {"0 " + encodedBy("zstd", values), "1 " + encodedBy("gzip", values), "62" + encodedBy("zlib", values),
          "3 " + encodedBy("blosc", values), "45" + encodedBy("crc32c", encodedBy("lzf", values))};
}

std::vector<std::string> objectSeeds() {
  using namespace pickled;
  const auto rebuilt = [](const std::string& function, const std::vector<std::string>& arguments) {
    return call(name("torch._utils", "_rebuild_" + function), arguments);
  };
  const std::string row = tensor(0, {3}, {1});
  const std::string layer =
      object("nn", "Linear", {{"_parameters", dict({{"w", row}})}, {"_modules", "}"}, {"eps", "F0.5\n"}});
  const std::string storage =
      tuple({text("storage"), name("torch", "QInt8Storage"), text("0"), text("cpu"), "K\x60"}) + "Q";
  const std::string level = dict({{"cls_metadata", dict({{"names", list({text("t")})}, {"batch_size", size({2})}})},
                                  {"leaves", dict({{"x", tuple({text("int32"), size({2}), "K\x04", "K\x0c"})}})}});
  const std::string spec = object("d", "Spec", {{"placements", tuple({object("d", "Shard", {{"dim", "K\x01"}})})}});
  return {
      whole(dict({{"net", object("nn", "Net", {{"_parameters", "}"}, {"_modules", dict({{"0", layer}})}})},
                  {"a", array("i4", {2}, bytes(countingInts(2)))},
                  {"s", array("U1", {2}, call(name("_codecs", "encode"), {text(countingInts(2)), text("latin1")}))},
                  {"o", array("O8", {2}, list({bytes("\x01"), array("u1", {1}, bytes("a"))}))},
                  {"in", bytes(npyOf("{'descr':'|u1','fortran_order':False,'shape':(1,)}", "a"))}})),
      whole(list({rebuilt("sparse_tensor", {name("torch", "sparse_coo"), tuple({row, row, size({4})})}),
                  rebuilt("qtensor", {storage, "K\x01", size({2}), tuple({"K\x01"}), tuple({"N", "F0.5\n", "K\x03"})}),
                  rebuilt("njt", {dict({{"values", row}, {"offsets", row}})}),
                  rebuilt("nested_tensor",
                          {row, tensor(1, {1, 1}, {1, 1}), tensor(1, {1, 1}, {1, 1}), tensor(0, {1}, {1})})})),
      whole(list(
          {call(name("tensordict._reductions", "_rebuild_tensordict_files_consolidated"), {level, row}),
           rebuilt("from_type_v2", {name("torch", "_rebuild_wrapper_subclass"), name("d", "DTensor"),
                                    tuple({"N", "N", size({6})}), dict({{"_local_tensor", row}, {"_spec", spec}})})}))};
}

std::vector<std::string> containerSeeds() {
  using namespace pickled;
  const std::string numbers = whole(dict({{"x", array("i4", {4}, bytes(countingInts(4)))}}));
  const std::string old = oldTorchFileOf(dict({{"w", tensor(1, {2, 3}, {3, 1})}}));
  const std::string storage =
      oldTorchFileOf(tuple({text("storage"), name("torch", "IntStorage"), text("0"), "N", integer(24)}) + "Q");
  return {numbers + numbers,
          "(dp0\nVa\\u00e9\n" + array("i2", {2}, "S'a\\x00\\n\\\\'\n") + "s.",
          whole(call(name("torch.storage", "_load_from_bytes"), {bytes(storage)})),
          old,
          encodedBy("gzip", old),
          npyOf("{'descr': '|O', 'fortran_order': False, 'shape': (), }", numbers),
          npyOf("{'descr': [('a', '>i4', (2,)), ('', '|V1'), ('b', [('c', '<U1')])], 'fortran_order': True, 'shape': "
                "(1, 2), }",
                countingInts(7)),
          zipOf({{"policy.pth", old}, {"data", "{\"a\": 1}"}})};
}

}  // namespace tdscope::test
