#include "core/io/matrix_file.h"

#include <string.h>

#include "core/io/hdf5_matrix.h"
#include "core/io/npy.h"
#include "core/io/npz.h"
#include "core/io/text_matrix.h"

/* An HDF5 file has a NUL byte within this prefix, even after a user block such as MATLAB's. */
constexpr size_t TEXT_PROBE_BYTES = 1024;

static const struct {
    const char *signature, *description;
} UNSUPPORTED_FORMATS[] = {
    {"\x80", "a Python pickle"},
    {"PAR1", "a Parquet file"},
    {"ARROW1", "a Feather file"},
    {"\x1f\x8b", "compressed with gzip, as R's .rds files are"},
};

static bool has_signature(const char *bytes, size_t size, const char *signature)
{
    return size >= strlen(signature) && memcmp(bytes, signature, strlen(signature)) == 0;
}

Status matrix_file_read(const char *path, NumberTable *table, Error *err)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, nullptr) : nullptr;
    if (!file)
        return INPUT_ERROR(err, "%s: not a readable regular file; specify an HDF5, .npy, .npz or CSV file", path);
    const char *bytes = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    if (npy_has_signature(bytes, size))
        return npy_parse(path, bytes, size, table, err);
    if (has_signature(bytes, size, "PK\x03\x04"))
        return npz_read(path, table, err);
    for (size_t i = 0; i < G_N_ELEMENTS(UNSUPPORTED_FORMATS); i++)
        if (has_signature(bytes, size, UNSUPPORTED_FORMATS[i].signature))
            return INPUT_ERROR(err, "%s: the file is %s; save the matrix with numpy.save or as CSV", path,
                               UNSUPPORTED_FORMATS[i].description);
    bool is_utf16 = has_signature(bytes, size, "\xff\xfe") || has_signature(bytes, size, "\xfe\xff");
    bool is_text = is_utf16 || (size && !memchr(bytes, '\0', MIN(size, TEXT_PROBE_BYTES)));
    return is_text ? text_matrix_read(path, number_table_is_id_name, table, err) : hdf5_matrix_read(path, table, err);
}
