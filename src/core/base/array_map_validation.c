/* Validation and type conversion of arrays that were read from a file. */
#include <math.h>

#include "core/base/array_map.h"
#include "core/base/string_util.h"

static const char *format_extent(size_t extent)
{
    return extent == ANY_EXTENT ? "any" : string_intern_printf("%zu", extent);
}

static const char *format_shape(size_t row_count, size_t column_count)
{
    return column_count ? string_intern_printf("(%s, %s)", format_extent(row_count), format_extent(column_count))
                        : string_intern_printf("(%s)", format_extent(row_count));
}

/* Returns false if `type` is an integer type that cannot represent `number`. */
static bool store_number(void *data, ArrayType type, size_t index, double number)
{
    double min = type == ARRAY_I64 ? -0x1p53 : 0;
    double max = type == ARRAY_U8 ? UINT8_MAX : type == ARRAY_U32 ? UINT32_MAX : 0x1p53;
    if (type == ARRAY_F32)
        ((float *)data)[index] = (float)number;
    else if (type == ARRAY_F64)
        ((double *)data)[index] = number;
    else if (!(number >= min && number <= max && number == floor(number)))
        return false;
    else if (type == ARRAY_U8)
        ((uint8_t *)data)[index] = (uint8_t)number;
    else if (type == ARRAY_U32)
        ((uint32_t *)data)[index] = (uint32_t)number;
    else
        ((int64_t *)data)[index] = (int64_t)number;
    return true;
}

static Status convert_array(ArrayMap *map, Array source, ArrayType type, Error *err)
{
    if (source.type == ARRAY_STRING || type == ARRAY_STRING)
        return INPUT_ERROR(err, "%s contains %s, expected %s", source.name,
                           type == ARRAY_STRING ? "numbers" : "strings", type == ARRAY_STRING ? "strings" : "numbers");
    void *data = array_map_allocate_array(map, source.name, type, source.row_count, source.column_count);
    for (size_t i = 0; i < source.row_count * MAX(source.column_count, 1); i++) {
        if (!store_number(data, type, i, array_get_number(&source, i))) {
            array_map_link_array(map, source.name, &source);
            return INPUT_ERROR(err, "%s contains %g, which is not a valid integer for it", source.name,
                               array_get_number(&source, i));
        }
    }
    return STATUS_OK;
}

Status array_map_require_array(ArrayMap *map, const char *name, ArrayType type, size_t row_count, size_t column_count,
                               const Array **array, Error *err)
{
    const Array *found = array_map_find_array(map, "%s", name);
    if (!found)
        return INPUT_ERROR(err, "%s is missing", name);
    if ((row_count != ANY_EXTENT && found->row_count != row_count) ||
        (column_count != ANY_EXTENT && found->column_count != column_count))
        return INPUT_ERROR(err, "%s has shape %s, expected %s", name,
                           format_shape(found->row_count, found->column_count), format_shape(row_count, column_count));
    if (found->type != type)
        TRY(convert_array(map, *found, type, err));
    if (array)
        *array = found; /* replacing an array reuses its entry */
    return STATUS_OK;
}
