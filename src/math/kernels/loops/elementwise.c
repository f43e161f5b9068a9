/* Element-wise kernels and reductions. */
#include "math/kernels/loops/simd.h"

float KERNEL(dot)(const float *a, const float *b, size_t length)
{
    FloatVector even = {}, odd = {}; /* two accumulators hide the latency of the addition */
    FOR_EACH_VECTOR(i, n, length, {
        FloatVector sum = multiply_add(load_floats(a + i, n), load_floats(b + i, n), even);
        even = odd;
        odd = sum;
    });
    return sum_lanes(even + odd);
}

void KERNEL(add_scaled)(float *y, const float *x, float scale, size_t length)
{
    FOR_EACH_VECTOR(
        i, n, length,
        store_floats(y + i, multiply_add(load_floats(x + i, n), broadcast_float(scale), load_floats(y + i, n)), n));
}

void KERNEL(tanh_forward)(float *y, const float *x, size_t length)
{
    FOR_EACH_VECTOR(i, n, length, store_floats(y + i, compute_tanh(load_floats(x + i, n)), n));
}

void KERNEL(tanh_backward)(float *dx, const float *dy, const float *y, size_t length)
{
    FOR_EACH_VECTOR(i, n, length, {
        FloatVector t = load_floats(y + i, n);
        store_floats(dx + i, load_floats(dy + i, n) * multiply_add(-t, t, broadcast_float(1)), n);
    });
}

float KERNEL(unit_tanh_forward)(float *y, const float *x, size_t length)
{
    FloatVector sum_of_squares = {};
    FOR_EACH_VECTOR(i, n, length, {
        FloatVector t = compute_tanh(load_floats(x + i, n));
        sum_of_squares = multiply_add(t, t, sum_of_squares);
        store_floats(y + i, t, n);
    });
    float norm = sqrtf(sum_lanes(sum_of_squares)), scale = norm == 0 ? 0 : 1 / norm;
    FOR_EACH_VECTOR(i, n, length, store_floats(y + i, load_floats(y + i, n) * scale, n));
    return norm;
}

float KERNEL(unit_tanh_backward)(float *dx, const float *dy, const float *y, float norm, size_t length)
{
    float projection = KERNEL(dot)(y, dy, length); /* the component of dy parallel to y has no effect on y */
    float scale = norm == 0 ? 0 : 1 / norm;
    FOR_EACH_VECTOR(i, n, length, {
        FloatVector unit = load_floats(y + i, n), t = unit * norm;
        FloatVector orthogonal = multiply_add(unit, broadcast_float(-projection), load_floats(dy + i, n)) * scale;
        store_floats(dx + i, orthogonal * multiply_add(-t, t, broadcast_float(1)), n);
    });
    return projection;
}

void KERNEL(adam_update)(float *weights, float *first_moment, float *second_moment, const float *gradient,
                         size_t length, AdamStep step)
{
    FOR_EACH_VECTOR(
        i, n, length,
        apply_adam(weights + i, first_moment + i, second_moment + i, load_floats(gradient + i, n), n, step));
}

void KERNEL(exp_2x)(float *y, const float *x, size_t length)
{
    FOR_EACH_VECTOR(i, n, length, store_floats(y + i, compute_exp(load_floats(x + i, n) * 2), n));
}

float KERNEL(translation_distance)(float *signs, const float *head, const float *relation, const float *tail,
                                   size_t padded_length)
{
    FloatVector distance = {};
    for (size_t i = 0; i < padded_length; i += LANE_COUNT) {
        FloatVector residual = load_floats(head + i, LANE_COUNT) + load_floats(relation + i, LANE_COUNT) -
                               load_floats(tail + i, LANE_COUNT);
        FloatVector sign = __builtin_convertvector((residual < 0) - (residual > 0), FloatVector); /* true is -1 */
        distance = multiply_add(residual, sign, distance);
        store_floats(signs + i, sign, LANE_COUNT);
    }
    return sum_lanes(distance);
}
