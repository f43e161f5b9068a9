/* The HDF5 handles, property lists and string conversion that the hdf5_*.c files share. Private to core/io. */
#pragma once

#include <hdf5.h>

#include "core/io/hdf5_file.h"

/* An HDF5 identifier of any kind, for use with g_auto. Negative if the call that returned it failed. */
typedef hid_t Hdf5Handle;
/* Closes `handle` unless it is negative. */
void hdf5_handle_release(Hdf5Handle handle);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Hdf5Handle, hdf5_handle_release, H5I_INVALID_HID)

struct Hdf5Group {
    hid_t handle;           /* for a root group, the handle of its file */
    bool *has_write_failed; /* a GRcBox that a file shares with all its groups */
};

/* Marks the file of `group` as failed unless `has_succeeded`. Returns `has_succeeded`. */
bool hdf5_group_record_write(Hdf5Group *group, bool has_succeeded);

/* Created once, since creating a property list takes as long as writing a small dataset. */
typedef struct Hdf5PropertyLists {
    hid_t file_access, file_creation, link_creation;
    hid_t compact_dataset, contiguous_dataset, unordered_group;
} Hdf5PropertyLists;

/* Configures the HDF5 library on the first call, which must precede any other use of it. Returns the shared lists. */
const Hdf5PropertyLists *hdf5_init_library();

/* Returns a new UTF-8 string type of `size` bytes, or of variable length for H5T_VARIABLE. */
Hdf5Handle hdf5_create_string_type(size_t size);

/* Returns whether reading `dataset` into an ArrayMap and writing it again preserves its type and shape. */
bool hdf5_dataset_is_plain_array(hid_t dataset);

/* The contents of a string dataset or attribute. */
typedef struct Hdf5Strings {
    const char **values; /* (string_count) */
    size_t string_count;
    char *fixed_length_buffer;
    char **variable_length_buffers; /* allocated by HDF5 */
} Hdf5Strings;

/* Reads the `string_count` strings of `object`, a dataset or attribute of the string type `stored_type`. Returns false
   on failure. The caller clears `strings` in either case. */
[[nodiscard]] bool hdf5_strings_read(Hdf5Strings *strings, hid_t object, hid_t stored_type, size_t string_count);
void hdf5_strings_clear(Hdf5Strings *strings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hdf5Strings, hdf5_strings_clear)
