/* A trainable weight matrix with its Adam state. */
#pragma once

#include "core/base/array_map.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "math/kernels/kernels.h"

typedef struct Parameter {
    char *array_name;                    /* "weights/NAME" */
    Matrix values;                       /* with padded rows */
    float *first_moment, *second_moment; /* laid out like `values` */
} Parameter;

/* Returns a parameter that is uniform in +-1/sqrt(fan_in), from a random stream that depends only on `seed` and `name`.
   The caller frees it with parameter_clear. */
Parameter parameter_new(const char *name, size_t row_count, size_t column_count, size_t fan_in, uint64_t seed);
void parameter_clear(Parameter *parameter);

/* Applies one Adam step to the rows that start at `first_row`. `gradient` has one padded row for each. */
void parameter_update_rows(Parameter *parameter, size_t first_row, Matrix gradient, AdamStep step);

/* Copies the values into `weights`, as a vector if there is one row. Saving again to the same map reuses the array. */
void parameter_save_values(const Parameter *parameter, ArrayMap *weights);

/* Copies the values from `weights`. Returns an input error if the array is missing or has another type or shape. */
[[nodiscard]] Status parameter_load_values(Parameter *parameter, ArrayMap *weights, Error *err);

/* Sets every row of `y`, which is padded, to `bias`. */
void parameter_broadcast_bias(Matrix y, const Parameter *bias);

/* Applies one Adam step to `bias`, whose gradient is the sum of the rows of `dy`.   workspace: (dy.stride) */
void parameter_update_bias(Parameter *bias, Matrix dy, float *workspace, AdamStep step);

/* The parts of the functions above that are independent of Parameter's layout. */

/* Draws the next rows of initial values from `random`. */
void parameter_draw_values(Matrix values, size_t fan_in, Random *random);
/* Returns a writable view of the array `array_name` of `weights`, which is allocated if it is missing. */
Matrix parameter_reserve_stored_values(ArrayMap *weights, const char *array_name, size_t row_count,
                                       size_t column_count);
/* Sets *stored to a view of that array. Returns an input error if it is missing or has another type or shape. */
[[nodiscard]] Status parameter_require_stored_values(ArrayMap *weights, const char *array_name, size_t row_count,
                                                     size_t column_count, Matrix *stored, Error *err);
