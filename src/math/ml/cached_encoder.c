/* Memoises an encoder that has no parameters. */
#include <string.h>

#include "math/ml/encoder.h"

typedef struct CachedEncoder {
    Encoder base;
    Encoder *inner;
    Matrix cache;             /* (pair count, output_dim) */
    bool *is_cached;          /* (pair count) */
    uint32_t *uncached_pairs; /* the distinct cache misses of the current batch */
    size_t uncached_capacity;
} CachedEncoder;

static void run_forward(Encoder *base, Matrix output, const uint32_t *pair_indices, bool)
{
    CachedEncoder *encoder = (CachedEncoder *)base;
    ENSURE_CAPACITY(encoder->uncached_pairs, encoder->uncached_capacity, output.row_count);
    size_t uncached_count = 0, row_bytes = output.column_count * sizeof(float);
    for (size_t i = 0; i < output.row_count; i++) {
        encoder->uncached_pairs[uncached_count] = pair_indices[i];
        uncached_count += !encoder->is_cached[pair_indices[i]];
        encoder->is_cached[pair_indices[i]] = true;
    }
    if (uncached_count) /* `output` serves as the temporary buffer */
        encoder->inner->forward(encoder->inner, matrix_slice_rows(output, 0, uncached_count), encoder->uncached_pairs,
                                false);
    for (size_t i = 0; i < uncached_count; i++)
        memcpy(matrix_get_row(encoder->cache, encoder->uncached_pairs[i]), matrix_get_row(output, i), row_bytes);
    for (size_t i = 0; i < output.row_count; i++)
        memcpy(matrix_get_row(output, i), matrix_get_row(encoder->cache, pair_indices[i]), row_bytes);
}

static void free_encoder(Encoder *base)
{
    CachedEncoder *encoder = (CachedEncoder *)base;
    encoder->inner->free(encoder->inner);
    g_free(encoder->cache.data);
    g_free(encoder->is_cached);
    g_free(encoder->uncached_pairs);
    g_free(encoder);
}

Encoder *cached_encoder_new(Encoder *inner, size_t pair_count)
{
    size_t stride = floats_get_padded_count(inner->output_dim);
    CachedEncoder *encoder = g_new(CachedEncoder, 1);
    *encoder = (CachedEncoder){
        .base = {.name = inner->name, .output_dim = inner->output_dim, .forward = run_forward, .free = free_encoder},
        .inner = inner,
        .cache = {floats_new_uninitialised(pair_count * stride), pair_count, inner->output_dim, stride},
        .is_cached = g_new0(bool, pair_count),
    };
    return &encoder->base;
}
