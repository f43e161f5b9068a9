/* Compares every kernel of every instruction set with a naive double-precision reference, at lengths below and above
   the SIMD width. */
#include <string.h>

#include "core/base/random.h"
#include "math/kernels/blas.h"
#include "math/kernels/kernels.h"
#include "support/assertions.h"

static const size_t LENGTHS[] = {1, 3, 4, 7, 8, 15, 16, 17, 33, 50, 64, 67, 300};
constexpr float SENTINEL = 12345;

static Random random_state;
static GPtrArray *allocations;

/* Returns `row_count` padded rows of `count` values in +-bound. */
static float *draw_padded_rows(size_t row_count, size_t count, float bound)
{
    float *values = floats_new(row_count * floats_get_padded_count(count));
    g_ptr_array_add(allocations, values);
    for (size_t i = 0; i < row_count; i++)
        random_fill_uniform(&random_state, values + i * floats_get_padded_count(count), count, bound);
    return values;
}

/* Returns `count` unaligned values, followed by SENTINEL, which no kernel may overwrite. */
static float *draw_values(size_t count, float bound)
{
    float *values = draw_padded_rows(1, count + 2, bound) + 1;
    values[count] = SENTINEL;
    return values;
}

static float *copy_values(const float *values, size_t count)
{
    return memcpy(draw_values(count, 0), values, count * sizeof(float));
}

static void run_for_each_kernel_set_and_length(void **state)
{
    for (const Kernels *const *table = kernels_list_supported(); *table; table++) {
        kernels = **table;
        for (size_t i = 0; i < G_N_ELEMENTS(LENGTHS); i++) {
            random_state = random_create_stream(i, "kernels");
            allocations = g_ptr_array_new_with_free_func(g_free);
            (*(void (**)(size_t))*state)(LENGTHS[i]);
            g_ptr_array_unref(allocations);
        }
    }
}

static void test_dot_and_add_scaled_match_reference(size_t n)
{
    float *a = draw_values(n, 1), *b = draw_values(n, 1), *sum = copy_values(a, n);
    kernels.add_scaled(sum, b, -0.7f, n);
    double dot = 0;
    for (size_t i = 0; i < n; i++) {
        dot += (double)a[i] * b[i];
        assert_near(sum[i], a[i] - 0.7 * b[i], 1e-6);
    }
    assert_near(kernels.dot(a, b, n), dot, 1e-5);
    assert_true(sum[n] == SENTINEL);
}

static void test_tanh_and_exp_match_reference(size_t n)
{
    for (int decade = -6; decade <= 3; decade++) {
        float *x = draw_values(n, powf(10, (float)decade)), *y = draw_values(n, 0), *dy = draw_values(n, 1),
              *dx = draw_values(n, 0), *e = draw_values(n, 0);
        kernels.tanh_forward(y, x, n);
        kernels.tanh_backward(dx, dy, y, n);
        kernels.exp_2x(e, x, n);
        for (size_t i = 0; i < n; i++) {
            assert_near(y[i] / tanh((double)x[i]), 1, 2e-6);
            assert_near(dx[i], dy[i] / pow(cosh((double)x[i]), 2), 1e-6);
            assert_near(e[i] / exp(2.0 * CLAMP(x[i], -43, 43)), 1, 1e-6);
        }
        assert_true(y[n] == SENTINEL && dx[n] == SENTINEL && e[n] == SENTINEL);
    }
    float *with_nan = draw_values(n, 1);
    with_nan[n - 1] = NAN; /* a NaN must propagate to the loss, where divergence is detected */
    kernels.tanh_forward(with_nan, with_nan, n);
    assert_true(isnan(with_nan[n - 1]));
}

static void test_unit_tanh_matches_reference(size_t n)
{
    float *x = draw_values(n, 2), *y = draw_values(n, 0), *dy = draw_values(n, 1), *dx = draw_values(n, 0);
    float norm = kernels.unit_tanh_forward(y, x, n);
    kernels.unit_tanh_backward(dx, dy, y, norm, n);
    double sum_of_squares = 0, projection = 0;
    for (size_t i = 0; i < n; i++) {
        sum_of_squares += pow(tanh((double)x[i]), 2);
        projection += tanh((double)x[i]) * dy[i];
    }
    for (size_t i = 0; i < n; i++) {
        double t = tanh((double)x[i]);
        assert_near(y[i], t / sqrt(sum_of_squares), 1e-6);
        assert_near(dx[i], (dy[i] - t * projection / sum_of_squares) / sqrt(sum_of_squares) * (1 - t * t), 1e-5);
    }
    assert_true(y[n] == SENTINEL && dx[n] == SENTINEL);
    assert_true(kernels.unit_tanh_forward(y, draw_values(n, 0), n) == 0 && y[0] == 0);
}

/* Adam as in Kingma and Ba, with Loshchilov and Hutter's weight decay. `state` is the weight and its two moments. */
static void apply_reference_adam(double state[3], double gradient, double step)
{
    state[1] = 0.9 * state[1] + 0.1 * gradient;
    state[2] = 0.999 * state[2] + 0.001 * gradient * gradient;
    state[0] -=
        0.01 * (0.2 * state[0] + state[1] / (1 - pow(0.9, step)) / (sqrt(state[2] / (1 - pow(0.999, step))) + 1e-8));
}

static void test_adam_matches_reference(size_t n)
{
    float *weights = draw_values(n, 1), *initial = copy_values(weights, n), *first_moment = draw_values(n, 0),
          *second_moment = draw_values(n, 0);
    float *gradients[] = {draw_values(n, 1e-8f), draw_values(n, 1e-3f), draw_values(n, 0), draw_values(n, 5)};
    for (size_t step = 1; step <= 4; step++)
        kernels.adam_update(weights, first_moment, second_moment, gradients[step - 1], n,
                            adam_compute_step(0.01, 0.2, step));
    for (size_t i = 0; i < n; i++) {
        double state[3] = {initial[i]};
        for (size_t step = 1; step <= 4; step++)
            apply_reference_adam(state, gradients[step - 1][i], (double)step);
        assert_near(weights[i], state[0], 1e-6);
    }
    assert_true(weights[n] == SENTINEL && first_moment[n] == SENTINEL && second_moment[n] == SENTINEL);
}

/* One argument of five tokens over three words. A repeated word ties with itself, and must receive the gradient of a
   min or max only once. */
static void test_pooling_and_word_updates_match_reference(size_t dim)
{
    constexpr size_t TOKEN_COUNT = 5;
    static const uint32_t WORDS[TOKEN_COUNT] = {0, 1, 0, 2, 1};
    size_t stride = floats_get_padded_count(dim);
    float *table = draw_padded_rows(9, dim, 0), *output = draw_values(3 * dim, 0),
          *inference_output = draw_values(3 * dim, 0), *d_output = draw_values(3 * dim, 1);
    uint32_t *extremum_indices = (uint32_t *)draw_padded_rows(1, dim, 0);
    const float *rows[TOKEN_COUNT + POOL_PREFETCH_DISTANCE], *initial[3];
    for (size_t word = 0; word < 3; word++)
        initial[word] =
            memcpy(draw_values(dim, 0), memcpy(table + 3 * word * stride, draw_values(dim, 1), dim * sizeof(float)),
                   dim * sizeof(float));
    for (size_t t = 0; t < TOKEN_COUNT + POOL_PREFETCH_DISTANCE; t++)
        rows[t] = table + 3 * WORDS[t % TOKEN_COUNT] * stride;
    kernels.pool_forward(output, extremum_indices, rows, TOKEN_COUNT, dim);
    kernels.pool_forward(inference_output, nullptr, rows, TOKEN_COUNT, dim);
    assert_memory_equal(output, inference_output, (3 * dim + 1) * sizeof(float));

    float *zeros = draw_padded_rows(1, dim, 0), *sums = draw_padded_rows(2, dim, 1);
    TokenUpdate updates[TOKEN_COUNT + UPDATE_PREFETCH_DISTANCE] = {{zeros, sums, false},
                                                                   {zeros, sums + stride, false},
                                                                   {sums, table, true},
                                                                   {zeros, table + 6 * stride, true},
                                                                   {sums + stride, table + 3 * stride, true}};
    for (size_t t = TOKEN_COUNT; t < G_N_ELEMENTS(updates); t++)
        updates[t] = updates[0];
    kernels.pool_backward(updates, TOKEN_COUNT, d_output, extremum_indices, dim, draw_padded_rows(5, stride, 1),
                          adam_compute_step(0.01, 0.2, 1));
    for (size_t i = 0; i < dim; i++) {
        float min = MIN(initial[0][i], MIN(initial[1][i], initial[2][i])),
              max = MAX(initial[0][i], MAX(initial[1][i], initial[2][i]));
        assert_near(output[i], (2.0 * initial[0][i] + 2.0 * initial[1][i] + initial[2][i]) / TOKEN_COUNT, 1e-6);
        assert_true(output[dim + i] == min && output[2 * dim + i] == max);
        for (size_t word = 0; word < 3; word++) {
            double state[3] = {initial[word][i]};
            apply_reference_adam(state,
                                 d_output[i] * (word < 2 ? 2.0 : 1.0) / TOKEN_COUNT +
                                     d_output[dim + i] * (initial[word][i] == min) +
                                     d_output[2 * dim + i] * (initial[word][i] == max),
                                 1);
            const double scales[] = {1, 1 - 0.9, 1 - 0.999}; /* see AdamStep */
            for (size_t k = 0; k < 3; k++)
                assert_near(table[(3 * word + k) * stride + i] * scales[k], state[k], 2e-6);
        }
    }
    for (size_t i = dim; i < stride; i++)
        assert_true(table[i] == 0);
}

typedef struct AttentionReference {
    AttentionOperands operands;
    const float *terms[2]; /* before the exponential */
    double weights[64], d_weights[64];
} AttentionReference;

static double compute_term_tanh(const AttentionReference *reference, size_t a, size_t b, size_t i)
{
    const AttentionOperands *operands = &reference->operands;
    size_t stride = floats_get_padded_count(operands->attention_dim);
    return tanh((double)reference->terms[0][operands->row_indices[0][a] * stride + i] +
                reference->terms[1][operands->row_indices[1][b] * stride + i]);
}

/* Returns element `k` of x = [f; g; f - g]. */
static double get_pair_element(const AttentionOperands *operands, size_t a, size_t b, size_t k)
{
    size_t stride = floats_get_padded_count(operands->dim), i = k % operands->dim;
    double f = operands->vectors[0][operands->row_indices[0][a] * stride + i],
           g = operands->vectors[1][operands->row_indices[1][b] * stride + i];
    return (double[]){f, g, f - g}[k / operands->dim];
}

static void check_attention_forward(AttentionReference *reference, const float *output, const float *d_output)
{
    const AttentionOperands *operands = &reference->operands;
    size_t column_count = operands->frame_counts[1], count = operands->frame_counts[0] * column_count;
    double sum = 0;
    for (size_t p = 0; p < count; p++) {
        double score = 0;
        for (size_t i = 0; i < operands->attention_dim; i++)
            score += operands->score_vector[i] * compute_term_tanh(reference, p / column_count, p % column_count, i);
        sum += reference->weights[p] = exp(score);
    }
    for (size_t p = 0; p < count; p++)
        assert_near(operands->weights[p], reference->weights[p] /= sum, 1e-5);
    for (size_t k = 0; k < 3 * operands->dim; k++) {
        double weighted_sum = 0;
        for (size_t p = 0; p < count; p++) {
            weighted_sum += reference->weights[p] * get_pair_element(operands, p / column_count, p % column_count, k);
            reference->d_weights[p] += d_output[k] * get_pair_element(operands, p / column_count, p % column_count, k);
        }
        assert_near(output[k], weighted_sum, 1e-5);
    }
}

static void check_attention_backward(const AttentionReference *reference, float *const d_terms[2], const float *d_score)
{
    const AttentionOperands *operands = &reference->operands;
    size_t column_count = operands->frame_counts[1], count = operands->frame_counts[0] * column_count;
    double mean_gradient = 0;
    for (size_t p = 0; p < count; p++)
        mean_gradient += reference->weights[p] * reference->d_weights[p];
    for (size_t i = 0; i < operands->attention_dim; i++) {
        double d_z = 0, d_rows[2][4] = {};
        for (size_t p = 0; p < count; p++) {
            double t = compute_term_tanh(reference, p / column_count, p % column_count, i),
                   d = reference->weights[p] * (reference->d_weights[p] - mean_gradient);
            d_z += d * t;
            d_rows[0][operands->row_indices[0][p / column_count]] += d * operands->score_vector[i] * (1 - t * t);
            d_rows[1][operands->row_indices[1][p % column_count]] += d * operands->score_vector[i] * (1 - t * t);
        }
        assert_near(d_score[i], d_z, 5e-5);
        for (size_t k = 0; k < 8; k++)
            assert_near(d_terms[k / 4][k % 4 * floats_get_padded_count(operands->attention_dim) + i],
                        d_rows[k / 4][k % 4], 5e-5);
    }
}

static void test_attention_matches_reference(size_t n)
{
    static const uint32_t ROWS[] = {3, 0, 3, 1, 2, 0, 1, 1, 2, 3, 0, 2, 1, 3, 3, 0, 2, 1, 0};
    size_t dim = n, attention_dim = n + 2, frame_counts[] = {1 + n % 3, 1 + n % 18};
    AttentionReference reference = {.operands = {.frame_counts = {frame_counts[0], frame_counts[1]},
                                                 .row_indices = {ROWS, ROWS + 1},
                                                 .score_vector = draw_padded_rows(1, attention_dim, 0.3f),
                                                 .dim = dim,
                                                 .attention_dim = attention_dim,
                                                 .weights = draw_values(frame_counts[0] * frame_counts[1], 0),
                                                 .workspace = draw_values(frame_counts[0] + frame_counts[1], 0)}};
    for (size_t argument = 0; argument < 2; argument++) {
        float *projected = draw_padded_rows(4, attention_dim, 0);
        kernels.exp_2x(projected, reference.terms[argument] = draw_padded_rows(4, attention_dim, 1.5f),
                       4 * floats_get_padded_count(attention_dim));
        reference.operands.projected[argument] = projected;
        reference.operands.vectors[argument] = draw_padded_rows(4, dim, 0.5f);
    }
    float *output = draw_values(3 * dim, 0), *d_output = draw_values(3 * dim, 1),
          *d_score = draw_padded_rows(1, attention_dim, 0),
          *d_terms[] = {draw_padded_rows(4, attention_dim, 0), draw_padded_rows(4, attention_dim, 0)};
    kernels.attention_forward(output, &reference.operands);
    check_attention_forward(&reference, output, d_output);
    kernels.attention_backward(d_terms, d_score, d_output, &reference.operands);
    check_attention_backward(&reference, d_terms, d_score);
    assert_true(output[3 * dim] == SENTINEL &&
                reference.operands.weights[frame_counts[0] * frame_counts[1]] == SENTINEL);
}

static void test_translation_distance_matches_reference(size_t n)
{
    float *head = draw_padded_rows(1, n, 1), *relation = draw_padded_rows(1, n, 1), *tail = draw_padded_rows(1, n, 1),
          *signs = draw_padded_rows(1, n, 1);
    float distance = kernels.translation_distance(signs, head, relation, tail, floats_get_padded_count(n));
    double sum = 0;
    for (size_t i = 0; i < floats_get_padded_count(n); i++) {
        double residual = (double)head[i] + relation[i] - tail[i];
        sum += fabs(residual);
        assert_true(signs[i] == (residual > 0) - (residual < 0));
    }
    assert_near(distance / sum, 1, 1e-5);
}

static void test_matrix_products_match_reference(size_t n)
{
    size_t row_count = 1 + n % 5, inner_count = n, column_count = 2 + n % 11;
    Matrix a = {draw_padded_rows(row_count, inner_count, 1), row_count, inner_count,
                floats_get_padded_count(inner_count)},
           b = {draw_padded_rows(inner_count, column_count, 1), inner_count, column_count,
                floats_get_padded_count(column_count)};
    Matrix c = matrix_wrap_array(draw_values(row_count * column_count, 1), row_count, column_count),
           initial_c = matrix_wrap_array(copy_values(c.data, row_count * column_count), row_count, column_count);
    Matrix d_a = matrix_wrap_array(draw_values(row_count * inner_count, 1), row_count, inner_count),
           d_b = matrix_wrap_array(draw_values(inner_count * column_count, 1), inner_count, column_count);
    matrix_multiply(c, a, b, 1);
    matrix_multiply_transposed_b(d_a, initial_c, b, 0);
    matrix_multiply_transposed_a(d_b, a, initial_c, 0);
    for (size_t i = 0; i < row_count; i++) {
        for (size_t k = 0; k < inner_count; k++) {
            for (size_t j = 0; j < column_count; j++) {
                matrix_get_row(c, i)[j] -= matrix_get_row(a, i)[k] * matrix_get_row(b, k)[j];
                matrix_get_row(d_a, i)[k] -= matrix_get_row(initial_c, i)[j] * matrix_get_row(b, k)[j];
                matrix_get_row(d_b, k)[j] -= matrix_get_row(a, i)[k] * matrix_get_row(initial_c, i)[j];
            }
            assert_near(matrix_get_row(d_a, i)[k], 0, 1e-4);
        }
    }
    for (size_t k = 0; k < row_count * column_count; k++)
        assert_near(c.data[k], initial_c.data[k], 1e-4);
    for (size_t k = 0; k < inner_count * column_count; k++)
        assert_near(d_b.data[k], 0, 1e-4);
}

static Matrix draw_padded_matrix(size_t row_count, size_t column_count)
{
    return (Matrix){draw_padded_rows(row_count, column_count, 1), row_count, column_count,
                    floats_get_padded_count(column_count)};
}

static void check_multiply(size_t row_count, size_t inner_count, size_t column_count, ProductOptions options)
{
    Matrix a =
        options.transposes_a ? draw_padded_matrix(inner_count, row_count) : draw_padded_matrix(row_count, inner_count);
    Matrix b = draw_padded_matrix(inner_count, column_count), c = draw_padded_matrix(row_count + 1, column_count);
    const float *initial = copy_values(c.data, c.row_count * c.stride);
    kernels.multiply(matrix_slice_rows(c, 0, row_count), a, b, options);
    for (size_t i = 0; i <= row_count; i++) { /* the last row and the padding must not change */
        for (size_t j = 0; j < c.stride; j++) {
            double sum = options.accumulates || i == row_count ? initial[i * c.stride + j] : 0;
            for (size_t k = 0; k < inner_count && i < row_count; k++)
                sum += (double)(options.transposes_a ? matrix_get_row(a, k)[i] : matrix_get_row(a, i)[k]) *
                       matrix_get_row(b, k)[j];
            assert_near(matrix_get_row(c, i)[j], sum, 1e-4);
        }
    }
}

static void test_multiply_matches_reference(size_t n)
{
    const float *prefetched = draw_values(n, 1);
    for (size_t flags = 0; flags < 4; flags++) {
        ProductOptions options = {.transposes_a = flags & 1, .accumulates = flags & 2};
        check_multiply(n, 5, 1 + n % 70, options);
        check_multiply(1 + n % 13, n, 9, options);
        check_multiply(n % 3, 0, n, options);
        PrefetchRange ranges[] = {{prefetched, prefetched + n}, {prefetched, prefetched}, {prefetched, prefetched + 1}};
        PrefetchQueue second = {ranges + 2, ranges + 3, nullptr}, first = {ranges, ranges + 2, &second};
        options.prefetch = &first;
        for (size_t call = 0; call < 16; call++)
            check_multiply(11, 6, MIN(n, 70), options);
        assert_true(first.head == first.end && second.head == second.end);
    }
}

static void test_transpose_matches_reference(size_t n)
{
    for (size_t column_count = 1; column_count < 40; column_count += 5) {
        Matrix source = draw_padded_matrix(n, column_count);
        Matrix destination = matrix_wrap_array(draw_values(n * column_count, 1), column_count, n);
        kernels.transpose(destination, source);
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j < column_count; j++)
                assert_true(matrix_get_row(destination, j)[i] == matrix_get_row(source, i)[j]);
        assert_true(destination.data[n * column_count] == SENTINEL);
    }
}

#define KERNEL_TEST(name)                                                                                              \
    {                                                                                                                  \
        #name, run_for_each_kernel_set_and_length, nullptr, nullptr, &(void (*)(size_t))                               \
        {                                                                                                              \
            name                                                                                                       \
        }                                                                                                              \
    }

int main()
{
    kernels_init();
    const struct CMUnitTest tests[] = {
        KERNEL_TEST(test_dot_and_add_scaled_match_reference),
        KERNEL_TEST(test_tanh_and_exp_match_reference),
        KERNEL_TEST(test_unit_tanh_matches_reference),
        KERNEL_TEST(test_adam_matches_reference),
        KERNEL_TEST(test_pooling_and_word_updates_match_reference),
        KERNEL_TEST(test_attention_matches_reference),
        KERNEL_TEST(test_translation_distance_matches_reference),
        KERNEL_TEST(test_multiply_matches_reference),
        KERNEL_TEST(test_transpose_matches_reference),
        KERNEL_TEST(test_matrix_products_match_reference),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
