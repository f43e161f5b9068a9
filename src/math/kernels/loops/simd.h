/* SIMD primitives on the compiler's vector types, at the width of the instruction set being compiled. */
#pragma once

#include <math.h>
#include <string.h>

#include "math/kernels/loops/kernel_set.h"

#if defined(__AVX512F__)
#include <immintrin.h>
constexpr size_t LANE_COUNT = 16;
#define INTRINSIC(operation) _mm512_##operation##_ps
#elif defined(__AVX2__)
#include <immintrin.h>
constexpr size_t LANE_COUNT = 8;
#define INTRINSIC(operation) _mm256_##operation##_ps
#elif defined(__SSE2__)
#include <emmintrin.h>
constexpr size_t LANE_COUNT = 4;
#define INTRINSIC(operation) _mm_##operation##_ps
#else
constexpr size_t LANE_COUNT = 4;
#endif

typedef float FloatVector __attribute__((vector_size(LANE_COUNT * sizeof(float))));
typedef int32_t IntVector __attribute__((vector_size(LANE_COUNT * sizeof(float))));
typedef uint32_t UintVector __attribute__((vector_size(LANE_COUNT * sizeof(float))));

constexpr size_t CACHE_LINE_FLOAT_COUNT = 16;

#define INLINE [[gnu::always_inline]] static inline
/* Loops `i` over a small constant `count`. The loop is unrolled, so an array of vectors that it indexes is kept in
   registers. */
#define FOR_UNROLLED(i, count) _Pragma("GCC unroll 8") for (size_t i = 0; (i) < (count); (i)++)

INLINE size_t get_min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Executes the statement for each vector of `count` floats, with `i` as its offset and `n` as its number of valid
   lanes. The statement is expanded twice, so that `n` is a constant for all vectors but the last. */
#define FOR_EACH_VECTOR(i, n, count, ...)                                                                              \
    do {                                                                                                               \
        size_t i = 0;                                                                                                  \
        for (const size_t n = LANE_COUNT; (i) + (n) <= (count); (i) += (n)) {                                          \
            __VA_ARGS__;                                                                                               \
        }                                                                                                              \
        const size_t n = (count) - (i);                                                                                \
        if (n) {                                                                                                       \
            __VA_ARGS__;                                                                                               \
        }                                                                                                              \
    } while (false)

INLINE FloatVector broadcast_float(float x)
{
    return x - (FloatVector){};
}

/* Loads `count` <= LANE_COUNT floats from unaligned memory. The remaining lanes are zero. */
INLINE FloatVector load_floats(const void *source, size_t count)
{
    FloatVector x = {};
#if defined(__AVX512F__)
    if (count < LANE_COUNT)
        return _mm512_maskz_loadu_ps((__mmask16)((1u << count) - 1), source);
#elif defined(__AVX2__)
    if (count < LANE_COUNT)
        return _mm256_maskload_ps(source, (__m256i)((IntVector){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)count));
#endif
    memcpy(&x, source, count * sizeof(float));
    return x;
}

/* Stores the first `count` <= LANE_COUNT lanes of `x` to unaligned memory. */
INLINE void store_floats(void *destination, FloatVector x, size_t count)
{
#if defined(__AVX512F__)
    if (count < LANE_COUNT) {
        _mm512_mask_storeu_ps(destination, (__mmask16)((1u << count) - 1), x);
        return;
    }
#elif defined(__AVX2__)
    if (count < LANE_COUNT) { /* a masked store is slow on AMD processors, and so is a memcpy of variable length */
        float *next = destination;
        __m128 quad = _mm256_castps256_ps128(x);
        if (count & 4) {
            _mm_storeu_ps(next, quad);
            quad = _mm256_extractf128_ps(x, 1);
            next += 4;
        }
        if (count & 2) {
            memcpy(next, &quad, 2 * sizeof(float));
            quad = _mm_movehl_ps(quad, quad);
            next += 2;
        }
        if (count & 1)
            memcpy(next, &quad, sizeof(float));
        return;
    }
#endif
    memcpy(destination, &x, count * sizeof(float));
}

/* Each lane of `mask` is 0 or -1, as a vector comparison returns. */
INLINE FloatVector select_lanes(IntVector mask, FloatVector if_true, FloatVector if_false)
{
    return (FloatVector)((mask & (IntVector)if_true) | (~mask & (IntVector)if_false));
}

/* Returns a * b + c, fused if the instruction set has FMA. */
INLINE FloatVector multiply_add(FloatVector a, FloatVector b, FloatVector c)
{
#if defined(__FMA__)
    return INTRINSIC(fmadd)(a, b, c);
#else
    return a * b + c;
#endif
}

/* compute_min and compute_max return `b` if the two are equal or either is NaN. With AVX they use assembly, since GCC
   16 often compiles the intrinsic to a comparison and a blend. */
INLINE FloatVector compute_min(FloatVector a, FloatVector b)
{
#if defined(__AVX2__)
    __asm__("vminps %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
    return a;
#elifdef INTRINSIC
    return INTRINSIC(min)(a, b);
#else
    return select_lanes(a < b, a, b);
#endif
}

INLINE FloatVector compute_max(FloatVector a, FloatVector b)
{
#if defined(__AVX2__)
    __asm__("vmaxps %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
    return a;
#elifdef INTRINSIC
    return INTRINSIC(max)(a, b);
#else
    return select_lanes(a > b, a, b);
#endif
}

/* Returns 2 sqrt(x) + offset, for a normal x > 0. One Newton step from the hardware's estimate has a relative error
   below 3e-7, and does not occupy the divider. */
INLINE FloatVector compute_twice_sqrt_plus(FloatVector x, FloatVector offset)
{
#if defined(__AVX2__)
#if defined(__AVX512F__)
    FloatVector reciprocal = _mm512_rsqrt14_ps(x);
#else
    FloatVector reciprocal = _mm256_rsqrt_ps(x);
#endif
    FloatVector root = x * reciprocal;
    return multiply_add(root, multiply_add(-root, reciprocal, broadcast_float(3)), offset);
#elifdef INTRINSIC
    return 2 * INTRINSIC(sqrt)(x) + offset;
#else
    return 2 * (FloatVector){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])} + offset;
#endif
}

INLINE float sum_lanes(FloatVector x)
{
#if defined(__AVX512F__)
    return _mm512_reduce_add_ps(x);
#else
    typeof(__builtin_shufflevector(x, x, 0, 1, 2, 3)) partial_sums = __builtin_shufflevector(x, x, 0, 1, 2, 3);
#if defined(__AVX2__)
    partial_sums += __builtin_shufflevector(x, x, 4, 5, 6, 7);
#endif
    partial_sums += __builtin_shufflevector(partial_sums, partial_sums, 2, 3, 0, 1);
    return partial_sums[0] + partial_sums[1];
#endif
}

/* For |x| <= 87, writes x as k ln 2 + r, sets *power to 2^k, and returns the Taylor series of e^r - 1, so that
   e^x = *power (1 + result). */
INLINE FloatVector decompose_exp(FloatVector x, FloatVector *power)
{
    const FloatVector rounding_constant =
        broadcast_float(0x1.8p23f); /* adding it leaves the nearest integer in the low bits */
    FloatVector shifted = multiply_add(x, broadcast_float((float)M_LOG2E), rounding_constant),
                k = shifted - rounding_constant;
    FloatVector r = multiply_add(k, broadcast_float(-0x1.62ep-1f), x);
    r = multiply_add(k, broadcast_float((float)(0x1.62ep-1 - M_LN2)), r);
    *power = (FloatVector)(((UintVector)shifted + 127) << 23);
    FloatVector series = multiply_add(broadcast_float(1.0f / 720), r, broadcast_float(1.0f / 120));
    series = multiply_add(series, r, broadcast_float(1.0f / 24));
    series = multiply_add(series, r, broadcast_float(1.0f / 6));
    series = multiply_add(series, r, broadcast_float(0.5f));
    return multiply_add(series, r * r, r);
}

INLINE FloatVector clamp_magnitude(FloatVector x, float bound)
{
    return compute_min(broadcast_float(bound), compute_max(broadcast_float(-bound), x));
}

INLINE FloatVector compute_exp(FloatVector x)
{
    FloatVector power, remainder_expm1 = decompose_exp(clamp_magnitude(x, 86), &power);
    return multiply_add(power, remainder_expm1, power);
}

/* A minimax rational approximation, with a relative error below 4e-7. It reaches 1 where x is clamped. */
INLINE FloatVector compute_tanh(FloatVector x)
{
    static const float NUMERATOR[] = {1.34198253e-8f, 2.0661264e-5f, 3.49899614e-3f, 0.133839801f, 1};
    static const float DENOMINATOR[] = {7.80473044e-7f, 3.29103845e-4f, 2.58902069e-2f, 0.46717301f, 1};
    x = clamp_magnitude(x, 8.019179f);
    FloatVector square = x * x, numerator = broadcast_float(NUMERATOR[0]),
                denominator = broadcast_float(DENOMINATOR[0]);
    FOR_UNROLLED (k, sizeof NUMERATOR / sizeof *NUMERATOR - 1) {
        numerator = multiply_add(numerator, square, broadcast_float(NUMERATOR[k + 1]));
        denominator = multiply_add(denominator, square, broadcast_float(DENOMINATOR[k + 1]));
    }
    return x * numerator / denominator;
}

/* Applies one Adam step to `count` <= LANE_COUNT weights and their moments. */
INLINE void apply_adam(float *weights, float *first_moment, float *second_moment, FloatVector gradient, size_t count,
                       AdamStep step)
{
    constexpr float MIN_SQUARE = 1e-36f; /* keeps v normal; its root is negligible beside epsilon */
    FloatVector m = multiply_add(load_floats(first_moment, count), broadcast_float(ADAM_BETA1), gradient);
    FloatVector v = multiply_add(load_floats(second_moment, count), broadcast_float(ADAM_BETA2),
                                 multiply_add(gradient, gradient, broadcast_float(MIN_SQUARE)));
    FloatVector half_ratio = m / compute_twice_sqrt_plus(v, broadcast_float(2 * step.epsilon));
    store_floats(first_moment, m, count);
    store_floats(second_moment, v, count);
    store_floats(weights,
                 multiply_add(half_ratio, broadcast_float(-2 * step.learning_rate),
                              load_floats(weights, count) * step.decay_factor),
                 count);
}
