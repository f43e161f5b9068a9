/* Products and transposes of matrices that fit in the cache. Unlike OpenBLAS, the product reads its operands without
   packing them, and can prefetch the caller's next operands while it is limited by arithmetic. */
#include "math/kernels/loops/simd.h"

/* A register block is BLOCK_ROW_COUNT rows of BLOCK_VECTOR_COUNT vectors: 24 of 32 registers, or 12 of 16. */
constexpr size_t BLOCK_ROW_COUNT = 6;
constexpr size_t BLOCK_VECTOR_COUNT = LANE_COUNT == 16 ? 4 : 2;
/* A panel of b, which every row of a reads, is at most PANEL_ROW_COUNT by PANEL_COLUMN_COUNT floats: at most 32 kB. */
constexpr size_t PANEL_ROW_COUNT = 128;
constexpr size_t PANEL_COLUMN_COUNT = LANE_COUNT == 16 ? 64 : 32;
/* A register block prefetches PREFETCH_LINE_COUNT cache lines for every INNER_STEP inner indices, which is about the
   memory bandwidth of one core. */
constexpr size_t INNER_STEP = 4;
constexpr size_t PREFETCH_LINE_COUNT = LANE_COUNT == 16 ? 4 : 1;

/* The product of all rows of a with one panel of b. Strides are in floats. */
typedef struct PanelProduct {
    float *c;
    const float *a, *b;
    size_t c_stride, a_stride, b_stride;
    size_t row_count, inner_count, vector_count;
    const float *initial; /* the initial value of the sums: c, or one row of zeros */
    size_t initial_stride;
    PrefetchRange prefetched; /* the remainder of the range that was last removed from `queue` */
    PrefetchQueue *queue;     /* nullptr once it is empty */
} PanelProduct;

/* Removes and returns the next range of panel->queue. Once that is empty, returns an empty range. */
INLINE PrefetchRange pop_prefetch_range(PanelProduct *panel)
{
    for (; panel->queue; panel->queue = panel->queue->next)
        if (panel->queue->head != panel->queue->end)
            return *panel->queue->head++;
    return (PrefetchRange){panel->b, panel->b};
}

/* Returns sum + a b in the register of `sum`. Given the choice, GCC overwrites `a` instead, and then spills sums. */
INLINE FloatVector accumulate_product(FloatVector sum, FloatVector a, FloatVector b)
{
#if defined(__FMA__)
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#else
    return multiply_add(a, b, sum);
#endif
}

/* Adds the outer product of one column of a and one row of b to `sums`. */
INLINE void add_outer_product(FloatVector sums[][BLOCK_VECTOR_COUNT], const float *a, size_t a_row_stride,
                              size_t row_count, const float *b, size_t vector_count)
{
    FloatVector b_vectors[BLOCK_VECTOR_COUNT];
    FOR_UNROLLED (j, vector_count)
        b_vectors[j] = load_floats(b + j * LANE_COUNT, LANE_COUNT);
    FOR_UNROLLED (i, row_count) {
        FloatVector a_element = broadcast_float(a[i * a_row_stride]);
        FOR_UNROLLED (j, vector_count)
            sums[i][j] = accumulate_product(sums[i][j], a_element, b_vectors[j]);
    }
}

/* Computes `row_count` rows from `first_row`, and `vector_count` vectors from `first_column`. Both counts and
   `transposes_a` are constants, so that the sums are in registers and one stride of a is 1. */
INLINE void multiply_block(PanelProduct *panel, bool transposes_a, size_t first_row, size_t row_count,
                           size_t first_column, size_t vector_count)
{
    const size_t c_stride = panel->c_stride, b_stride = panel->b_stride;
    const size_t a_row_stride = transposes_a ? 1 : panel->a_stride, a_inner_stride = transposes_a ? panel->a_stride : 1;
    float *c = panel->c + first_row * c_stride + first_column;
    const float *a = panel->a + first_row * a_row_stride, *b = panel->b + first_column;
    const float *initial = panel->initial + first_row * panel->initial_stride + first_column;
    FloatVector sums[BLOCK_ROW_COUNT][BLOCK_VECTOR_COUNT];
    FOR_UNROLLED (i, row_count) {
        FOR_UNROLLED (j, vector_count) {
            sums[i][j] = load_floats(initial + i * panel->initial_stride + j * LANE_COUNT, LANE_COUNT);
            if (j * LANE_COUNT % CACHE_LINE_FLOAT_COUNT == 0)
                __builtin_prefetch(c + i * c_stride + j * LANE_COUNT, 1);
        }
    }
    PrefetchRange prefetched = panel->prefetched;
    for (size_t step_count = panel->inner_count / INNER_STEP; step_count; step_count--) {
        if (__builtin_expect(prefetched.start >= prefetched.end, false) && panel->queue)
            prefetched = pop_prefetch_range(panel);
        if (__builtin_expect(prefetched.start < prefetched.end, true)) {
            FOR_UNROLLED (i, PREFETCH_LINE_COUNT)
                __builtin_prefetch(prefetched.start + i * CACHE_LINE_FLOAT_COUNT, 0, 2);
            prefetched.start += PREFETCH_LINE_COUNT * CACHE_LINE_FLOAT_COUNT;
        }
        FOR_UNROLLED (k, INNER_STEP) {
            add_outer_product(sums, a, a_row_stride, row_count, b, vector_count);
            a += a_inner_stride;
            b += b_stride;
        }
    }
    for (size_t k = panel->inner_count % INNER_STEP; k; k--, a += a_inner_stride, b += b_stride)
        add_outer_product(sums, a, a_row_stride, row_count, b, vector_count);
    panel->prefetched = prefetched;
    FOR_UNROLLED (i, row_count) {
        FOR_UNROLLED (j, vector_count)
            store_floats(c + i * c_stride + j * LANE_COUNT, sums[i][j], LANE_COUNT);
    }
}

INLINE void multiply_rows(PanelProduct *panel, bool transposes_a, size_t first_row, size_t row_count)
{
    size_t j = 0;
    for (; j + BLOCK_VECTOR_COUNT <= panel->vector_count; j += BLOCK_VECTOR_COUNT)
        multiply_block(panel, transposes_a, first_row, row_count, j * LANE_COUNT, BLOCK_VECTOR_COUNT);
    if (BLOCK_VECTOR_COUNT > 2 && j + 2 <= panel->vector_count) {
        multiply_block(panel, transposes_a, first_row, row_count, j * LANE_COUNT, 2);
        j += 2;
    }
    if (j < panel->vector_count)
        multiply_block(panel, transposes_a, first_row, row_count, j * LANE_COUNT, 1);
}

INLINE void multiply_panel(PanelProduct *panel, bool transposes_a)
{
    size_t i = 0;
    for (; i + BLOCK_ROW_COUNT <= panel->row_count; i += BLOCK_ROW_COUNT)
        multiply_rows(panel, transposes_a, i, BLOCK_ROW_COUNT);
    if (i + 4 <= panel->row_count) {
        multiply_rows(panel, transposes_a, i, 4);
        i += 4;
    }
    if (i + 2 <= panel->row_count) {
        multiply_rows(panel, transposes_a, i, 2);
        i += 2;
    }
    if (i < panel->row_count)
        multiply_rows(panel, transposes_a, i, 1);
}

/* These two are not inlined, so that the loops around them do not compete for registers. */
[[gnu::noinline]] static void multiply_panel_by_rows(PanelProduct *panel)
{
    multiply_panel(panel, false);
}

[[gnu::noinline]] static void multiply_panel_by_columns(PanelProduct *panel)
{
    multiply_panel(panel, true);
}

void KERNEL(multiply)(Matrix c, Matrix a, Matrix b, ProductOptions options)
{
    alignas(FloatVector) static const float ZEROS[PANEL_COLUMN_COUNT];
    PanelProduct panel = {.c_stride = c.stride,
                          .b_stride = b.stride,
                          .a_stride = a.stride,
                          .row_count = c.row_count,
                          .prefetched = {b.data, b.data},
                          .queue = options.prefetch};
    for (size_t j = 0; j < c.column_count; j += PANEL_COLUMN_COUNT) {
        panel.c = c.data + j;
        panel.vector_count = (get_min_size(PANEL_COLUMN_COUNT, c.column_count - j) + LANE_COUNT - 1) / LANE_COUNT;
        for (size_t k = 0; k == 0 || k < b.row_count; k += PANEL_ROW_COUNT) {
            panel.a = a.data + k * (options.transposes_a ? a.stride : 1);
            panel.b = matrix_get_row(b, k) + j;
            panel.inner_count = get_min_size(PANEL_ROW_COUNT, b.row_count - k);
            bool accumulates = options.accumulates || k > 0;
            panel.initial = accumulates ? panel.c : ZEROS;
            panel.initial_stride = accumulates ? c.stride : 0;
            (options.transposes_a ? multiply_panel_by_columns : multiply_panel_by_rows)(&panel);
        }
    }
    if (panel.prefetched.start < panel.prefetched.end)
        *--panel.queue->head = panel.prefetched;
}

/* Returns four floats from each of the rows 0, 4, 8... that start at `source`. */
INLINE FloatVector load_quads(const float *source, [[maybe_unused]] size_t stride)
{
#if defined(__AVX512F__)
    __m512 x = _mm512_broadcast_f32x4(_mm_loadu_ps(source));
    x = _mm512_insertf32x4(x, _mm_loadu_ps(source + 4 * stride), 1);
    x = _mm512_insertf32x4(x, _mm_loadu_ps(source + 8 * stride), 2);
    return _mm512_insertf32x4(x, _mm_loadu_ps(source + 12 * stride), 3);
#elif defined(__AVX2__)
    return _mm256_loadu2_m128(source + 4 * stride, source);
#else
    return load_floats(source, 4);
#endif
}

/* Interleaves `a` and `b` within each group of four lanes: the first halves into *low, the second into *high. */
INLINE void interleave_quads(FloatVector *low, FloatVector *high, FloatVector a, FloatVector b)
{
#ifdef INTRINSIC
    *low = INTRINSIC(unpacklo)(a, b);
    *high = INTRINSIC(unpackhi)(a, b);
#else
    *low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    *high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
#endif
}

/* Transposes LANE_COUNT rows of four floats. */
INLINE void transpose_block(float *destination, size_t destination_stride, const float *source, size_t stride)
{
    FloatVector even[2], odd[2], columns[4];
    interleave_quads(&even[0], &even[1], load_quads(source, stride), load_quads(source + 2 * stride, stride));
    interleave_quads(&odd[0], &odd[1], load_quads(source + stride, stride), load_quads(source + 3 * stride, stride));
    interleave_quads(&columns[0], &columns[1], even[0], odd[0]);
    interleave_quads(&columns[2], &columns[3], even[1], odd[1]);
    FOR_UNROLLED (j, 4)
        store_floats(destination + j * destination_stride, columns[j], LANE_COUNT);
}

void KERNEL(transpose)(Matrix destination, Matrix source)
{
    size_t blocked_row_count = source.row_count / LANE_COUNT * LANE_COUNT;
    size_t blocked_column_count = source.column_count / 4 * 4;
    for (size_t i = 0; i < blocked_row_count; i += LANE_COUNT)
        for (size_t j = 0; j < blocked_column_count; j += 4)
            transpose_block(matrix_get_row(destination, j) + i, destination.stride, matrix_get_row(source, i) + j,
                            source.stride);
    for (size_t i = 0; i < source.row_count; i++)
        for (size_t j = i < blocked_row_count ? blocked_column_count : 0; j < source.column_count; j++)
            matrix_get_row(destination, j)[i] = matrix_get_row(source, i)[j];
}
