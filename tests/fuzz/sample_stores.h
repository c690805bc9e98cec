#pragma once
#include "tests/fuzz/sample_files.h"

namespace tdscope::test {

// Encoded chunks, Zarr stores and pickled containers, built with none of the product's writers.

/// "zstd", "gzip", "zlib", "blosc", "lzf" or "crc32c".
[[nodiscard]] std::string encodedBy(const std::string& codec, const std::string& bytes);
/// The metadata of an int32 array of Zarr 3. `codecs` is the inside of that list.
[[nodiscard]] std::string zarrArrayOf(const Shape& shape, const Shape& chunk, const std::string& codecs, int fill = 0);
/// The chunks and then their index, with its checksum. An empty chunk is missing.
[[nodiscard]] std::string shardOf(const std::vector<std::string>& chunks);
/// Of a picture whose pixels all have these three bytes.
[[nodiscard]] std::string pngOf(int height, int width, const std::string& colour);
[[nodiscard]] std::string jpegOf(int height, int width, const std::string& colour);

namespace pickled {
[[nodiscard]] std::string bytes(const std::string& value);
[[nodiscard]] std::string object(const std::string& module, const std::string& className, const NamedFiles& attributes);
/// `code` is NumPy's, without the byte order, and `data` is opcodes.
[[nodiscard]] std::string array(const std::string& code, const Shape& shape, const std::string& data);
}  // namespace pickled

/// As torchFileOf(), in the format from before PyTorch 1.6.
[[nodiscard]] std::string oldTorchFileOf(const std::string& object);
/// The files of a distributed checkpoint whose tensor "model/w" is [2, 6], in two shards of 3 columns: 0 to 5, and 10
/// to 15.
[[nodiscard]] NamedFiles distributedCheckpoint();
/// The files of a TorchRL checkpoint whose "policy" has the weights "0.weight", which are 0, 1, 2.
[[nodiscard]] NamedFiles torchRlCheckpoint();

}  // namespace tdscope::test
