#include "math/ml/parameter.h"

#include <math.h>
#include <string.h>

void parameter_draw_values(Matrix values, size_t fan_in, Random *random)
{
    for (size_t i = 0; i < values.row_count; i++)
        random_fill_uniform(random, matrix_get_row(values, i), values.column_count, 1 / sqrtf((float)fan_in));
}

Parameter parameter_new(const char *name, size_t row_count, size_t column_count, size_t fan_in, uint64_t seed)
{
    Matrix values = matrix_new_padded(row_count, column_count);
    Random random = random_create_stream(seed, name);
    parameter_draw_values(values, fan_in, &random);
    return (Parameter){.array_name = g_strconcat("weights/", name, nullptr),
                       .values = values,
                       .first_moment = floats_new(row_count * values.stride),
                       .second_moment = floats_new(row_count * values.stride)};
}

void parameter_clear(Parameter *parameter)
{
    g_free(parameter->array_name);
    g_free(parameter->values.data);
    g_free(parameter->first_moment);
    g_free(parameter->second_moment);
}

void parameter_update_rows(Parameter *parameter, size_t first_row, Matrix gradient, AdamStep step)
{
    size_t offset = first_row * gradient.stride;
    kernels.adam_update(parameter->values.data + offset, parameter->first_moment + offset,
                        parameter->second_moment + offset, gradient.data, gradient.row_count * gradient.stride, step);
}

typedef struct StoredShape {
    size_t row_count, column_count;
} StoredShape;

/* A matrix with one row is stored as a vector. */
static StoredShape get_stored_shape(size_t row_count, size_t column_count)
{
    return row_count == 1 ? (StoredShape){column_count, 0} : (StoredShape){row_count, column_count};
}

Matrix parameter_reserve_stored_values(ArrayMap *weights, const char *array_name, size_t row_count, size_t column_count)
{
    StoredShape shape = get_stored_shape(row_count, column_count);
    const Array *existing = array_map_find_array(weights, "%s", array_name);
    const float *data =
        existing ? existing->data
                 : array_map_allocate_array(weights, array_name, ARRAY_F32, shape.row_count, shape.column_count);
    return matrix_wrap_array(data, row_count, column_count);
}

Status parameter_require_stored_values(ArrayMap *weights, const char *array_name, size_t row_count, size_t column_count,
                                       Matrix *stored, Error *err)
{
    StoredShape shape = get_stored_shape(row_count, column_count);
    const Array *array;
    TRY(array_map_require_array(weights, array_name, ARRAY_F32, shape.row_count, shape.column_count, &array, err));
    *stored = matrix_wrap_array(array->data, row_count, column_count);
    return STATUS_OK;
}

void parameter_save_values(const Parameter *parameter, ArrayMap *weights)
{
    Matrix values = parameter->values;
    matrix_copy_values(
        parameter_reserve_stored_values(weights, parameter->array_name, values.row_count, values.column_count), values);
}

Status parameter_load_values(Parameter *parameter, ArrayMap *weights, Error *err)
{
    Matrix values = parameter->values, stored;
    TRY(parameter_require_stored_values(weights, parameter->array_name, values.row_count, values.column_count, &stored,
                                        err));
    matrix_copy_values(values, stored);
    return STATUS_OK;
}

void parameter_broadcast_bias(Matrix y, const Parameter *bias)
{
    for (size_t i = 0; i < y.row_count; i++)
        memcpy(matrix_get_row(y, i), bias->values.data, y.stride * sizeof(float));
}

void parameter_update_bias(Parameter *bias, Matrix dy, float *workspace, AdamStep step)
{
    memset(workspace, 0, dy.stride * sizeof(float));
    for (size_t i = 0; i < dy.row_count; i++)
        kernels.add_scaled(workspace, matrix_get_row(dy, i), 1, dy.stride);
    parameter_update_rows(bias, 0, (Matrix){workspace, 1, dy.column_count, dy.stride}, step);
}
