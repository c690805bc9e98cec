#include "tests/fuzz/sample_stores.h"

#include <blosc.h>
#include <boost/crc.hpp>
#include <png.h>
#include <turbojpeg.h>
#include <zlib.h>
#include <zstd.h>

#include "core/io/byte_cursor.h"
#include "core/serial/json.h"

extern "C" {
#include <lzf.h>
}

namespace tdscope::test {
namespace {

std::string deflated(const std::string& bytes, int windowBits) {
  std::string out(2 * bytes.size() + 100, '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data())),
                  .avail_in = static_cast<uInt>(bytes.size()),
                  .next_out = reinterpret_cast<Bytef*>(out.data()),
                  .avail_out = static_cast<uInt>(out.size())};
  deflateInit2(&stream, 1, Z_DEFLATED, windowBits, 8, Z_DEFAULT_STRATEGY);
  deflate(&stream, Z_FINISH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

std::string pixelsOf(int count, const std::string& colour) {
  std::string pixels;
  for (int i = 0; i < count; ++i) pixels += colour;
  return pixels;
}

}  // namespace

std::string encodedBy(const std::string& codec, const std::string& bytes) {
  if (codec == "gzip" || codec == "zlib") return deflated(bytes, codec == "gzip" ? MAX_WBITS + 16 : MAX_WBITS);
  std::string out(2 * bytes.size() + 100, '\0');
  if (codec == "zstd") return out.substr(0, ZSTD_compress(out.data(), out.size(), bytes.data(), bytes.size(), 1));
  if (codec == "lzf") {
    return out.substr(0, lzf_compress(bytes.data(), static_cast<unsigned>(bytes.size()), out.data(),
                                      static_cast<unsigned>(out.size())));
  }
  if (codec == "blosc") {
    return out.substr(0, static_cast<std::size_t>(blosc_compress_ctx(5, 1, 4, bytes.size(), bytes.data(), out.data(),
                                                                     out.size(), "lz4", 0, 1)));
  }
  boost::crc_optimal<32, 0x1EDC6F41, ~0U, ~0U, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  out = bytes;
  appendNumber(out, static_cast<std::uint32_t>(crc.checksum()));
  return out;
}

std::string zarrArrayOf(const Shape& shape, const Shape& chunk, const std::string& codecs, int fill) {
  return R"({"zarr_format":3,"node_type":"array","data_type":"int32","chunk_key_encoding":"default","shape":)" +
         Json(shape).dump() + R"(,"chunk_grid":{"name":"regular","configuration":{"chunk_shape":)" +
         Json(chunk).dump() + R"(}},"fill_value":)" + std::to_string(fill) + R"(,"codecs":[)" + codecs + "]}";
}

std::string shardOf(const std::vector<std::string>& chunks) {
  std::string data;
  std::string index;
  for (const std::string& chunk : chunks) {
    appendNumber(index, chunk.empty() ? -1 : std::ssize(data));
    appendNumber(index, chunk.empty() ? -1 : std::ssize(chunk));
    data += chunk;
  }
  return data + encodedBy("crc32c", index);
}

std::string pngOf(int height, int width, const std::string& colour) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGB};
  const std::string pixels = pixelsOf(height * width, colour);
  std::string file(2 * pixels.size() + 1000, '\0');
  png_alloc_size_t length = file.size();
  png_image_write_to_memory(&image, file.data(), &length, 0, pixels.data(), 0, nullptr);
  return file.substr(0, length);
}

std::string jpegOf(int height, int width, const std::string& colour) {
  const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), tjDestroy);
  const std::string pixels = pixelsOf(height * width, colour);
  unsigned long length = tjBufSize(width, height, TJSAMP_444);  // NOLINT(google-runtime-int): the library's type
  std::string file(length, '\0');
  auto* out = reinterpret_cast<unsigned char*>(file.data());
  tjCompress2(encoder.get(), reinterpret_cast<const unsigned char*>(pixels.data()), width, 0, height, TJPF_RGB, &out,
              &length, TJSAMP_444, 100, TJFLAG_NOREALLOC);
  return file.substr(0, length);
}

namespace pickled {

std::string bytes(const std::string& value) { return "B" + text(value).substr(1); }

std::string object(const std::string& module, const std::string& className, const NamedFiles& attributes) {
  return name(module, className) + ")\x81" + dict(attributes) + "b";
}

std::string array(const std::string& code, const Shape& shape, const std::string& data) {
  const std::string dtype =
      call(name("numpy", "dtype"), {text(code)}) + tuple({"K\x03", text("<"), "N", "N", "N"}) + "b";
  return call(name("numpy.core.multiarray", "_reconstruct"), {name("numpy", "ndarray")}) +
         tuple({"K\x01", size(shape), dtype, "\x89", data}) + "b";
}

}  // namespace pickled

std::string oldTorchFileOf(const std::string& object) {
  using namespace pickled;
  std::string file = whole("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") + whole(integer(1001)) + whole("}") +
                     whole(object) + whole(list({text("0")}));
  appendNumber(file, std::int64_t{24});
  return file + countingInts(24);
}

NamedFiles distributedCheckpoint() {
  using namespace pickled;
  const auto made = [](const std::string& className, const NamedFiles& attributes) {
    return object("torch.distributed.checkpoint", className, attributes);
  };
  NamedFiles files;
  std::vector<std::string> chunks;
  std::string places = "}(";
  for (const std::int64_t rank : {0, 1}) {
    const std::string saved = torchFileOf(tensor(10 * rank, {2, 3}, {3, 1}));
    files.emplace_back(std::to_string(rank) + ".distcp", "gap" + saved);
    chunks.push_back(made("C", {{"offsets", size({0, 3 * rank})}, {"sizes", size({2, 3})}}));
    places += made("I", {{"fqn", text("model.w")}, {"offset", size({0, 3 * rank})}}) +
              made("S", {{"relative_path", text(files.back().first)},
                         {"offset", "K\x03"},
                         {"length", integer(std::ssize(saved))}});
  }
  const std::string weight = made("T", {{"properties", made("P", {{"dtype", name("torch", "int32")}})},
                                        {"size", size({2, 6})},
                                        {"chunks", list(chunks)}});
  files.emplace_back(".metadata",
                     whole(made("Metadata", {{"state_dict_metadata", dict({{"model.w", weight}})},
                                             {"planner_data", dict({{"model.w", tuple({text("model"), text("w")})}})},
                                             {"storage_data", places + "u"}})));
  return files;
}

NamedFiles torchRlCheckpoint() {
  return {
      {"manifest.json",
       R"({"metadata":{"step":4},"components":{"policy":{"path":"components/p"},"config":{"path":"components/c"}}})"},
      {"components/c/value.json", R"({"rate":0.5})"},
      {"components/p/state.json",
       R"({"kind":"dict","items":[[{"kind":"value","value":"0.weight"},{"kind":"tensor","key":"t"}],)"
       R"([{"kind":"value","value":1},{"kind":"list","items":[{"kind":"value","value":2}]}]]})"},
      {"components/p/state/meta.json", R"({"t":{"dtype":"torch.int32","shape":[3]},"shape":[]})"},
      {"components/p/state/t.memmap", countingInts(3)}};
}

}  // namespace tdscope::test
