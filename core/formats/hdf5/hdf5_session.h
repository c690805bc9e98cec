#pragma once
#include "core/base/error.h"
#include "core/formats/hdf5/hdf5_files.h"

namespace tdscope {

/// A dataset as it was listed, or one field of its records.
struct Hdf5Column {
  Hdf5Place place;
  Shape shape;
  std::string form;                 ///< All else that decides how its values are read.
  std::vector<std::string> fields;  ///< The way to that field.

  /// Call with the lock held. Throws Error.
  [[nodiscard]] static Hdf5Column of(Hdf5Place place, hid_t dataset);
  /// The type of its elements, given the dataset. Call with the lock held. Throws Error.
  [[nodiscard]] Hdf5Handle typeIn(hid_t dataset) const;
};

/// Keeps a dataset open from its first use, and so no longer than it is being read: the library lets nobody in this
/// process write a file that is open. Call the members with the lock held; they throw Error.
class Hdf5Session {
 public:
  explicit Hdf5Session(const Hdf5Column& column) : m_column(column) {}
  Hdf5Session(const Hdf5Session&) = delete;
  Hdf5Session& operator=(const Hdf5Session&) = delete;
  ~Hdf5Session();

  /// libhdf5 shares a file that is open already, with what it has cached of it. This makes every session let go, so
  /// that the next opening sees the file as it is now.
  static void closeAll();

  [[nodiscard]] hid_t dataset();
  /// In C order, and in the file's own type.
  void readBox(const Shape& corner, const Shape& extent, std::span<std::byte> out);
  /// The same for a range of C-order positions. `itemSize` is that of the column's type.
  [[nodiscard]] std::vector<std::byte> readRange(Range positions, std::int64_t itemSize);

  /// What `read` returns, if the file is still whole. An Error gets the file's and the dataset's names. It needs no
  /// lock.
  template <typename Read>
  [[nodiscard]] auto verified(const Read& read) const {
    try {
      auto result = read();
      verify();
      return result;
    } catch (const Error& error) {
      verify();
      throw Error(error.kind(), error.cause(), m_column.place.file->label, m_column.place.name);
    }
  }

 private:
  void verify() const { m_column.place.file->verify(); }

  const Hdf5Column& m_column;
  std::optional<Hdf5Handle> m_dataset;
};

}  // namespace tdscope
