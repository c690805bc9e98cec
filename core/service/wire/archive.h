#pragma once
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/common.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <concepts>
#include <sstream>
#include <string>

#include "core/base/json.h"
#include "core/service/wire/fields.h"
#include "core/vocabulary/handle.h"
#include "core/vocabulary/shape.h"

namespace tdscope {

// Requests and answers as bytes, through cereal. The format is private: both ends are of one version.

/// One end's account of the handles that cross a connection.
class HandleTable {
 public:
  virtual ~HandleTable() = default;

  // Neither is called for a handle that names nothing. Both throw Error for one that is not of this connection.
  virtual void noteSent(const Handle& handle) = 0;
  [[nodiscard]] virtual Handle received(std::uint64_t id) = 0;
};

/// Gives the functions below the table of the connection that they serve.
template <typename Archive>
struct ArchiveWithHandles : Archive {
  template <typename Stream>
  ArchiveWithHandles(Stream& stream, HandleTable& table) : Archive(stream), handles(table) {}

  HandleTable& handles;
};

class WireWriter {
 public:
  explicit WireWriter(HandleTable& handles) : m_archive(m_stream, handles) {}

  template <typename Value>
  void write(const Value& value) {
    m_archive(value);
  }
  [[nodiscard]] std::string finish() { return std::move(m_stream).str(); }

 private:
  std::ostringstream m_stream;
  ArchiveWithHandles<cereal::BinaryOutputArchive> m_archive;
};

class WireReader {
 public:
  WireReader(std::string bytes, HandleTable& handles) : m_stream(std::move(bytes)), m_archive(m_stream, handles) {}

  /// Throws Error if the bytes do not hold one.
  template <typename Value>
  [[nodiscard]] Value read() {
    Value value{};
    try {
      m_archive(value);
    } catch (const cereal::Exception& error) {
      refuse(error);
    }
    return value;
  }

 private:
  [[noreturn]] static void refuse(const cereal::Exception& error);

  std::istringstream m_stream;
  ArchiveWithHandles<cereal::BinaryInputArchive> m_archive;
};

template <typename Type>
concept TupleLike = requires {
  sizeof(std::tuple_size<Type>);
};

/// Every plain struct of ours. cereal has its own function for std::array.
template <typename Plain>
concept PlainStruct = std::is_aggregate_v<Plain> && !TupleLike<Plain>;

template <typename Archive, PlainStruct Plain>
void serialize(Archive& archive, Plain& value) {
  visitFields(value, archive);
}

void save(cereal::BinaryOutputArchive& archive, const Handle& handle);
void load(cereal::BinaryInputArchive& archive, Handle& handle);
/// As a tree, since its text would lose NaN and bytes that are not UTF-8.
void saveJson(cereal::BinaryOutputArchive& archive, const Json& json);
/// A template, so that it is not chosen for the many types that convert to a Json.
void save(cereal::BinaryOutputArchive& archive, const std::same_as<Json> auto& json) { saveJson(archive, json); }
void load(cereal::BinaryInputArchive& archive, Json& json);

}  // namespace tdscope

namespace cereal {

void save(BinaryOutputArchive& archive, const tdscope::Shape& shape);
void load(BinaryInputArchive& archive, tdscope::Shape& shape);

}  // namespace cereal
