#include "core/io/npy.h"

#include <inttypes.h>
#include <string.h>

static const char NPY_SIGNATURE[] = "\x93NUMPY";
constexpr size_t VERSION_OFFSET = 6;
constexpr size_t HEADER_SIZE_OFFSET = 8;
constexpr size_t MAX_AXIS_COUNT = 64;
constexpr size_t MAX_HEADER_BYTES = 1 << 16;

typedef struct NpyHeader {
    char type_code; /* f, i, u or b; U or S for strings; O for any other dtype */
    size_t element_size;
    bool is_big_endian, is_fortran_order;
    uint64_t shape[MAX_AXIS_COUNT];
    size_t axis_count;
    const char *data;
} NpyHeader;

bool npy_has_signature(const char *bytes, size_t size)
{
    return size >= strlen(NPY_SIGNATURE) && memcmp(bytes, NPY_SIGNATURE, strlen(NPY_SIGNATURE)) == 0;
}

static uint64_t load_unsigned(const char *bytes, size_t size, bool is_big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | (uint8_t)bytes[is_big_endian ? i : size - 1 - i];
    return bits;
}

/* Returns the first capture group of `pattern` in `text`, or nullptr. The caller frees it with g_free. */
static char *find_capture(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : nullptr;
}

/* `text` is a Python dict literal. */
static Status parse_header(const char *path, const char *text, NpyHeader *header, Error *err)
{
    g_autofree char *dtype = find_capture(text, "'descr': *'([<>|](f[248]|[iu][1248]|b1|[US][1-9][0-9]{0,4}))'");
    g_autofree char *fortran_order = find_capture(text, "'fortran_order': *(True|False)");
    g_autofree char *shape = find_capture(text, "'shape': *\\(([0-9L, ]*)\\)");
    if (!fortran_order || !shape)
        return INPUT_ERROR(err, "%s: the .npy header is corrupt; save the array again with numpy.save", path);
    *header = (NpyHeader){
        .type_code = dtype ? dtype[1] : 'O',
        .element_size = dtype ? g_ascii_strtoull(dtype + 2, nullptr, 10) * (dtype[1] == 'U' ? sizeof(gunichar) : 1) : 0,
        .is_big_endian = dtype && dtype[0] == '>',
        .is_fortran_order = fortran_order[0] == 'T'};
    for (char *cursor = shape; *(cursor += strspn(cursor, "L, ")) && header->axis_count < MAX_AXIS_COUNT;)
        header->shape[header->axis_count++] = g_ascii_strtoull(cursor, &cursor, 10);
    return STATUS_OK;
}

/* `bits` contains an IEEE 754 number of `size` bytes. */
static double decode_float(uint64_t bits, size_t size)
{
    if (size == sizeof(_Float16)) {
        _Float16 value;
        memcpy(&value, &(uint16_t){(uint16_t)bits}, sizeof value);
        return (double)value;
    }
    if (size == sizeof(float)) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static int64_t extend_sign(uint64_t bits, size_t size)
{
    size_t extension_bits = 64 - 8 * size;
    return (int64_t)(bits << extension_bits) >> extension_bits;
}

static float decode_element(const NpyHeader *header, const char *bytes)
{
    uint64_t bits = load_unsigned(bytes, header->element_size, header->is_big_endian);
    if (header->type_code == 'f')
        return (float)decode_float(bits, header->element_size);
    return header->type_code == 'i' ? (float)extend_sign(bits, header->element_size) : (float)bits;
}

/* The caller frees the result with g_free. */
static char *decode_id(const NpyHeader *header, const char *bytes)
{
    size_t size = header->element_size;
    if (header->type_code == 'S')
        return g_strstrip(g_utf8_make_valid(bytes, (gssize)strnlen(bytes, size)));
    if (header->type_code == 'U') {
        GString *id = g_string_new("");
        for (size_t offset = 0; offset < size; offset += sizeof(gunichar)) {
            gunichar character = (gunichar)load_unsigned(bytes + offset, sizeof character, header->is_big_endian);
            g_string_append_unichar(id, g_unichar_validate(character) ? character : 0xfffd);
        }
        return g_strstrip(g_string_free(id, false));
    }
    uint64_t bits = load_unsigned(bytes, size, header->is_big_endian);
    if (header->type_code == 'f')
        return g_strdup_printf("%.17g", decode_float(bits, size));
    return header->type_code == 'i' ? g_strdup_printf("%" PRId64, extend_sign(bits, size))
                                    : g_strdup_printf("%" PRIu64, bits);
}

/* Converts `column_index`, which flattens the axes after the first in C order, to Fortran order. */
static size_t get_fortran_column_index(const NpyHeader *header, size_t column_index)
{
    size_t fortran_index = 0;
    for (size_t axis = header->axis_count; axis-- > 1; column_index /= header->shape[axis])
        fortran_index = fortran_index * header->shape[axis] + column_index % header->shape[axis];
    return fortran_index;
}

static void convert_values(const NpyHeader *header, const char *data, NumberTable *table)
{
    size_t row_count = table->row_count, column_count = table->column_count;
    if (header->type_code == 'f' && header->element_size == sizeof(float) && !header->is_fortran_order &&
        header->is_big_endian == (G_BYTE_ORDER == G_BIG_ENDIAN)) {
        memcpy(table->values, data, row_count * column_count * sizeof(float));
        return;
    }
    size_t row_stride = header->element_size * (header->is_fortran_order ? 1 : column_count);
    g_autofree size_t *column_offsets = g_new(size_t, column_count);
    for (size_t j = 0; j < column_count; j++)
        column_offsets[j] =
            header->element_size * (header->is_fortran_order ? get_fortran_column_index(header, j) * row_count : j);
    for (size_t i = 0; i < row_count; i++)
        for (size_t j = 0; j < column_count; j++)
            table->values[i * column_count + j] = decode_element(header, data + i * row_stride + column_offsets[j]);
}

/* Parses the header, and checks it against `size`. */
static Status read_header(const char *path, const char *bytes, size_t size, NpyHeader *header, Error *err)
{
    size_t size_field_bytes = size > VERSION_OFFSET && bytes[VERSION_OFFSET] == 1 ? 2 : 4;
    size_t header_offset = HEADER_SIZE_OFFSET + size_field_bytes;
    size_t header_size = size >= header_offset ? load_unsigned(bytes + HEADER_SIZE_OFFSET, size_field_bytes, false) : 0;
    size_t data_offset = header_offset + header_size;
    bool has_header = size >= data_offset && header_size <= MAX_HEADER_BYTES;
    g_autofree char *header_text = has_header ? g_strndup(bytes + header_offset, header_size) : g_strdup("");
    TRY(parse_header(path, header_text, header, err));
    header->data = bytes + data_offset;

    double expected_size = (double)header->element_size;
    for (size_t axis = 0; axis < header->axis_count; axis++)
        expected_size *= (double)header->shape[axis];
    if (header->type_code != 'O' && expected_size != (double)(size - data_offset))
        return INPUT_ERROR(err,
                           "%s: the shape requires %.15g bytes of data, but the file has %zu; save it again as a "
                           "single array",
                           path, expected_size, size - data_offset);
    return STATUS_OK;
}

static bool is_numeric(const NpyHeader *header)
{
    return strchr("fiub", header->type_code);
}

bool npy_has_numbers(const char *bytes, size_t size)
{
    NpyHeader header;
    Error err;
    return npy_has_signature(bytes, size) && read_header("", bytes, size, &header, &err) == STATUS_OK &&
           is_numeric(&header);
}

Status npy_parse(const char *path, const char *bytes, size_t size, NumberTable *table, Error *err)
{
    NpyHeader header;
    TRY(read_header(path, bytes, size, &header, err));
    if (!is_numeric(&header))
        return INPUT_ERROR(
            err, "%s: the dtype is not float, integer or bool; save numpy.asarray(rows, dtype=\"float32\")", path);
    TRY(number_table_allocate(table, path, header.shape, header.axis_count, err));
    convert_values(&header, header.data, table);
    return STATUS_OK;
}

Status npy_parse_row_ids(const char *path, const char *bytes, size_t size, NumberTable *table, Error *err)
{
    NpyHeader header;
    TRY(read_header(path, bytes, size, &header, err));
    if (header.type_code == 'O')
        return INPUT_ERROR(err, "%s: the ids are pickled Python objects; save numpy.asarray(ids, dtype=str)", path);
    if (header.axis_count != 1 || header.shape[0] != table->row_count)
        return INPUT_ERROR(err, "%s: the ids are not a vector of length %zu; provide one for each row of the matrix",
                           path, table->row_count);
    table->row_ids = g_new0(char *, table->row_count + 1);
    for (size_t i = 0; i < table->row_count; i++)
        table->row_ids[i] = decode_id(&header, header.data + i * header.element_size);
    return STATUS_OK;
}
