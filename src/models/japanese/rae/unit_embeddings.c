#include "models/japanese/rae/unit_embeddings.h"

#include <math.h>
#include <string.h>

#include "math/kernels/kernels.h"

Matrix unit_embeddings_new(const InitialEmbeddings *initial, uint64_t seed)
{
    Matrix embeddings = initial->vectors;
    embeddings.data = floats_new(embeddings.row_count * embeddings.stride);
    size_t dim = embeddings.column_count;
    for (size_t word_id = 0; word_id < embeddings.row_count; word_id++) {
        float *row = matrix_get_row(embeddings, word_id);
        const float *initial_row = matrix_get_row(initial->vectors, word_id);
        if (initial->is_known[word_id] && kernels.dot(initial_row, initial_row, dim) > 0)
            memcpy(row, initial_row, dim * sizeof(float));
        else
            initial_embeddings_draw_vector(initial, seed, (uint32_t)word_id, row);
        float norm = sqrtf(kernels.dot(row, row, dim));
        for (size_t i = 0; i < dim && norm > 0; i++)
            row[i] /= norm;
    }
    return embeddings;
}

void unit_embeddings_compute_centroid(Matrix embeddings, TreeSpan span, float *centroid)
{
    for (size_t column = 0; column < embeddings.column_count; column++) {
        double sum = 0; /* in double precision, so that the word order does not affect the rounded result */
        for (size_t i = 0; i < span.word_count; i++)
            sum += matrix_get_row(embeddings, span.word_ids[i])[column];
        centroid[column] = (float)(sum / (double)span.word_count);
    }
}
