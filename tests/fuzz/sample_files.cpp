#include "tests/fuzz/sample_files.h"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>

#include <array>

#include "core/base/text.h"
#include "core/io/byte_cursor.h"
#include "core/tensor/tensor.h"

namespace tdscope::test {
namespace {

template <typename T>
std::string little(std::uint64_t value) {
  std::string bytes;
  appendNumber(bytes, static_cast<T>(value));
  return bytes;
}

std::string packed(std::string content, Packing packing) {
  std::string out(content.size() * 2 + 1024, '\0');
  auto* const to = reinterpret_cast<Bytef*>(out.data());
  const auto* const from = reinterpret_cast<const Bytef*>(content.data());
  if (packing == Packing::Deflate) {
    uLongf length = out.size();
    compress2(to, &length, from, content.size(), 1);
    return out.substr(2, length - 6);  // less zlib's own header and checksum
  }
  if (packing == Packing::Bzip2) {
    auto length = static_cast<unsigned>(out.size());
    BZ2_bzBuffToBuffCompress(out.data(), &length, content.data(), static_cast<unsigned>(content.size()), 1, 0, 0);
    return out.substr(0, length);
  }
  if (packing == Packing::Stored) return content;
  lzma_options_lzma options{};
  lzma_lzma_preset(&options, 0);
  const std::array<lzma_filter, 2> filters{{{LZMA_FILTER_LZMA1, &options}, {LZMA_VLI_UNKNOWN, nullptr}}};
  std::size_t length = 9;
  out.replace(0, 4, "\x09\x04\x05\x00", 4);
  const bool done =
      lzma_properties_encode(filters.data(), to + 4) == LZMA_OK &&
      lzma_raw_buffer_encode(filters.data(), nullptr, from, content.size(), to, &length, out.size()) == LZMA_OK;
  return out.substr(0, done ? length : 0);
}

}  // namespace

std::string zipOf(const NamedFiles& files, Packing packing) {
  using std::uint16_t, std::uint32_t;
  std::string members;
  std::string directory;
  for (const auto& [name, content] : files) {
    const std::string data = packed(content, packing);
    const std::string fields =
        little<uint32_t>(20) + little<uint16_t>(static_cast<uint16_t>(packing)) + little<uint32_t>(0) +
        little<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size())) +
        little<uint32_t>(data.size()) + little<uint32_t>(content.size()) + little<uint32_t>(name.size());
    directory +=
        "PK\x01\x02" + little<uint16_t>(20) + fields + std::string(10, '\0') + little<uint32_t>(members.size()) + name;
    members += "PK\x03\x04" + fields + name + data;
  }
  return members + directory + "PK\x05\x06" + little<uint32_t>(0) + little<uint16_t>(files.size()) +
         little<uint16_t>(files.size()) + little<uint32_t>(directory.size()) + little<uint32_t>(members.size()) +
         little<uint16_t>(0);
}

std::string npyOf(const std::string& header, const std::string& data) {
  return "\x93NUMPY" + little<std::uint16_t>(1) + little<std::uint16_t>(header.size()) + header + data;
}

std::string safetensorsOf(const std::string& header, const std::string& data) {
  return little<std::uint64_t>(header.size()) + header + data;
}

std::string consolidatedOf(const std::string& data, const std::string& json) {
  return data + json + little<std::uint64_t>(json.size());
}

std::string countingInts(std::int32_t count) {
  std::string bytes;
  for (std::int32_t i = 0; i < count; ++i) appendNumber(bytes, i);
  return bytes;
}

SourcePtr sourceOf(std::string_view bytes) {
  return Tensor::copyOf(std::as_bytes(std::span(bytes)), DType::UInt8, {std::ssize(bytes)}).source();
}

namespace pickled {
namespace {

std::string integers(const Shape& values) {
  std::vector<std::string> items;
  for (const std::int64_t value : values) items.push_back(integer(value));
  return tuple(items);
}

}  // namespace

std::string text(const std::string& value) { return "X" + little<std::uint32_t>(value.size()) + value; }
std::string integer(std::int64_t value) {
  return "\x8a\x08" + little<std::uint64_t>(static_cast<std::uint64_t>(value));
}
std::string name(const std::string& module, const std::string& attribute) {
  return "c" + module + "\n" + attribute + "\n";
}
std::string tuple(const std::vector<std::string>& items) { return "(" + join(items, "") + "t"; }
std::string list(const std::vector<std::string>& items) { return "](" + join(items, "") + "e"; }
std::string call(const std::string& callee, const std::vector<std::string>& arguments) {
  return callee + tuple(arguments) + "R";
}
std::string size(const Shape& shape) { return call(name("torch", "Size"), {integers(shape)}); }
std::string whole(const std::string& object) { return "\x80\x02" + object + "."; }

std::string dict(const NamedFiles& entries) {
  std::string opcodes = "}(";
  for (const auto& [key, value] : entries) opcodes += text(key) + value;
  return opcodes + "u";
}

std::string tensor(std::int64_t offset, const Shape& shape, const Shape& strides) {
  const std::string storage =
      tuple({text("storage"), name("torch", "IntStorage"), text("0"), text("cpu"), integer(24)}) + "Q";
  return call(name("torch._utils", "_rebuild_tensor_v2"),
              {storage, integer(offset), integers(shape), integers(strides), "\x89", "}"});
}

std::string tensorDict(const NamedFiles& entries, const Shape& batchSize) {
  const std::string state = dict({{"_tensordict", dict(entries)}, {"_batch_size", size(batchSize)}, {"_device", "N"}});
  return call(name("tensordict._reductions", "_make_td"), {name("tensordict._td", "TensorDict"), state});
}

}  // namespace pickled

std::string torchFileOf(const std::string& object) {
  return zipOf({{"saved/data.pkl", pickled::whole(object)}, {"saved/data/0", countingInts(24)}});
}

}  // namespace tdscope::test
