#pragma once

// libhdf5 brings some thirty libraries with it, and loading them would more than double the time to start. So it is
// loaded on first use: the names below hide the library's own, within our namespace, and look them up when called.

#include <hdf5.h>

// Each of the library's constants starts with this. Since HDF5 2 it reads the library's variables, which are not
// linked.
#undef H5OPEN
#define H5OPEN H5open(),

namespace tdscope {

/// Throws Error if the library is not installed.
[[nodiscard]] void* hdf5Symbol(const char* name);

template <typename Signature>
class Hdf5Function;

/// Call with the lock held.
template <typename Result, typename... Arguments>
class Hdf5Function<Result(Arguments...)> {
 public:
  constexpr explicit Hdf5Function(const char* name) : m_name(name) {}

  Result operator()(Arguments... arguments) {
    if (m_function == nullptr) m_function = reinterpret_cast<Result (*)(Arguments...)>(hdf5Symbol(m_name));
    return m_function(arguments...);
  }

 private:
  const char* m_name;
  Result (*m_function)(Arguments...) = nullptr;
};

struct Hdf5Constant {
  const char* name;

  operator hid_t() const { return *static_cast<const hid_t*>(hdf5Symbol(name)); }
};

// In two steps, since some names are macros for a numbered version.
#define TDSCOPE_QUOTED(name) #name
#define TDSCOPE_H5_FUNCTION(name) inline constinit Hdf5Function<decltype(::name)> name(TDSCOPE_QUOTED(name))
#define TDSCOPE_H5_CONSTANT(name) \
  inline constexpr Hdf5Constant name { #name }  // NOLINT(bugprone-macro-parentheses)

TDSCOPE_H5_FUNCTION(H5Acreate2);
TDSCOPE_H5_FUNCTION(H5Aget_space);
TDSCOPE_H5_FUNCTION(H5Aget_type);
TDSCOPE_H5_FUNCTION(H5Aiterate2);
TDSCOPE_H5_FUNCTION(H5Aopen);
TDSCOPE_H5_FUNCTION(H5Aread);
TDSCOPE_H5_FUNCTION(H5Awrite);
TDSCOPE_H5_FUNCTION(H5Dcreate2);
TDSCOPE_H5_FUNCTION(H5Dget_chunk_info);
TDSCOPE_H5_FUNCTION(H5Dget_chunk_info_by_coord);
TDSCOPE_H5_FUNCTION(H5Dget_chunk_storage_size);
TDSCOPE_H5_FUNCTION(H5Dget_create_plist);
TDSCOPE_H5_FUNCTION(H5Dget_num_chunks);
TDSCOPE_H5_FUNCTION(H5Dget_offset);
TDSCOPE_H5_FUNCTION(H5Dget_space);
TDSCOPE_H5_FUNCTION(H5Dget_storage_size);
TDSCOPE_H5_FUNCTION(H5Dget_type);
TDSCOPE_H5_FUNCTION(H5Dopen2);
TDSCOPE_H5_FUNCTION(H5Dread);
TDSCOPE_H5_FUNCTION(H5Dread_chunk);
TDSCOPE_H5_FUNCTION(H5Dwrite);
TDSCOPE_H5_FUNCTION(H5Eclear2);
TDSCOPE_H5_FUNCTION(H5Eset_auto2);
TDSCOPE_H5_FUNCTION(H5Ewalk2);
TDSCOPE_H5_FUNCTION(H5Fcreate);
TDSCOPE_H5_FUNCTION(H5Fflush);
TDSCOPE_H5_FUNCTION(H5Fget_create_plist);
TDSCOPE_H5_FUNCTION(H5Fopen);
TDSCOPE_H5_FUNCTION(H5Gcreate2);
TDSCOPE_H5_FUNCTION(H5Idec_ref);
TDSCOPE_H5_FUNCTION(H5Iget_file_id);
TDSCOPE_H5_FUNCTION(H5Iget_type);
TDSCOPE_H5_FUNCTION(H5Lget_info);
TDSCOPE_H5_FUNCTION(H5Lget_val);
TDSCOPE_H5_FUNCTION(H5Literate);
TDSCOPE_H5_FUNCTION(H5Lunpack_elink_val);
TDSCOPE_H5_FUNCTION(H5Oget_info2);
TDSCOPE_H5_FUNCTION(H5Oopen);
TDSCOPE_H5_FUNCTION(H5Pcreate);
TDSCOPE_H5_FUNCTION(H5Pfill_value_defined);
TDSCOPE_H5_FUNCTION(H5Pget_chunk);
TDSCOPE_H5_FUNCTION(H5Pget_chunk_opts);
TDSCOPE_H5_FUNCTION(H5Pget_external);
TDSCOPE_H5_FUNCTION(H5Pget_external_count);
TDSCOPE_H5_FUNCTION(H5Pget_fill_value);
TDSCOPE_H5_FUNCTION(H5Pget_filter2);
TDSCOPE_H5_FUNCTION(H5Pget_layout);
TDSCOPE_H5_FUNCTION(H5Pget_nfilters);
TDSCOPE_H5_FUNCTION(H5Pget_sizes);
TDSCOPE_H5_FUNCTION(H5Pget_userblock);
TDSCOPE_H5_FUNCTION(H5Pget_virtual_count);
TDSCOPE_H5_FUNCTION(H5Pget_virtual_dsetname);
TDSCOPE_H5_FUNCTION(H5Pget_virtual_filename);
TDSCOPE_H5_FUNCTION(H5Pget_virtual_srcspace);
TDSCOPE_H5_FUNCTION(H5Pget_virtual_vspace);
TDSCOPE_H5_FUNCTION(H5Pset_alloc_time);
TDSCOPE_H5_FUNCTION(H5Pset_chunk_cache);
TDSCOPE_H5_FUNCTION(H5Pset_elink_cb);
TDSCOPE_H5_FUNCTION(H5Pset_file_locking);
TDSCOPE_H5_FUNCTION(H5Pset_fill_time);
TDSCOPE_H5_FUNCTION(H5Pset_libver_bounds);
TDSCOPE_H5_FUNCTION(H5Screate_simple);
TDSCOPE_H5_FUNCTION(H5Sget_select_bounds);
TDSCOPE_H5_FUNCTION(H5Sget_select_npoints);
TDSCOPE_H5_FUNCTION(H5Sget_select_type);
TDSCOPE_H5_FUNCTION(H5Sget_simple_extent_dims);
TDSCOPE_H5_FUNCTION(H5Sget_simple_extent_type);
TDSCOPE_H5_FUNCTION(H5Sselect_hyperslab);
TDSCOPE_H5_FUNCTION(H5Tcopy);
TDSCOPE_H5_FUNCTION(H5Tcreate);
TDSCOPE_H5_FUNCTION(H5Tdetect_class);
TDSCOPE_H5_FUNCTION(H5Tencode);
TDSCOPE_H5_FUNCTION(H5Tenum_create);
TDSCOPE_H5_FUNCTION(H5Tenum_insert);
TDSCOPE_H5_FUNCTION(H5Tequal);
TDSCOPE_H5_FUNCTION(H5Tget_array_dims2);
TDSCOPE_H5_FUNCTION(H5Tget_class);
TDSCOPE_H5_FUNCTION(H5Tget_member_index);
TDSCOPE_H5_FUNCTION(H5Tget_member_name);
TDSCOPE_H5_FUNCTION(H5Tget_member_offset);
TDSCOPE_H5_FUNCTION(H5Tget_member_type);
TDSCOPE_H5_FUNCTION(H5Tget_nmembers);
TDSCOPE_H5_FUNCTION(H5Tget_order);
TDSCOPE_H5_FUNCTION(H5Tget_size);
TDSCOPE_H5_FUNCTION(H5Tget_super);
TDSCOPE_H5_FUNCTION(H5Tget_tag);
TDSCOPE_H5_FUNCTION(H5Tinsert);
TDSCOPE_H5_FUNCTION(H5Tis_variable_str);
TDSCOPE_H5_FUNCTION(H5Tset_cset);
TDSCOPE_H5_FUNCTION(H5Tset_ebias);
TDSCOPE_H5_FUNCTION(H5Tset_fields);
TDSCOPE_H5_FUNCTION(H5Tset_order);
TDSCOPE_H5_FUNCTION(H5Tset_size);
TDSCOPE_H5_FUNCTION(H5Tvlen_create);
TDSCOPE_H5_FUNCTION(H5Zfilter_avail);
TDSCOPE_H5_FUNCTION(H5Zregister);
TDSCOPE_H5_FUNCTION(H5allocate_memory);
TDSCOPE_H5_FUNCTION(H5check_version);
TDSCOPE_H5_FUNCTION(H5free_memory);
TDSCOPE_H5_FUNCTION(H5open);

TDSCOPE_H5_CONSTANT(H5T_C_S1_g);
TDSCOPE_H5_CONSTANT(H5T_IEEE_F32LE_g);
TDSCOPE_H5_CONSTANT(H5T_IEEE_F64LE_g);
TDSCOPE_H5_CONSTANT(H5T_STD_B8LE_g);
TDSCOPE_H5_CONSTANT(H5T_STD_I16LE_g);
TDSCOPE_H5_CONSTANT(H5T_STD_I32LE_g);
TDSCOPE_H5_CONSTANT(H5T_STD_I64LE_g);
TDSCOPE_H5_CONSTANT(H5T_STD_I8LE_g);
TDSCOPE_H5_CONSTANT(H5T_STD_U16LE_g);
TDSCOPE_H5_CONSTANT(H5T_STD_U32LE_g);
TDSCOPE_H5_CONSTANT(H5T_STD_U64LE_g);
TDSCOPE_H5_CONSTANT(H5T_STD_U8LE_g);
TDSCOPE_H5_CONSTANT(H5P_CLS_DATASET_ACCESS_ID_g);
TDSCOPE_H5_CONSTANT(H5P_CLS_DATASET_CREATE_ID_g);
TDSCOPE_H5_CONSTANT(H5P_CLS_FILE_ACCESS_ID_g);
TDSCOPE_H5_CONSTANT(H5P_CLS_LINK_ACCESS_ID_g);

#undef TDSCOPE_H5_CONSTANT
#undef TDSCOPE_H5_FUNCTION
#undef TDSCOPE_QUOTED

}  // namespace tdscope
