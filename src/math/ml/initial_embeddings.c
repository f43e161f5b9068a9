#include "math/ml/initial_embeddings.h"

#include <math.h>

#include "core/base/random.h"

void initial_embeddings_draw_vector(const InitialEmbeddings *embeddings, uint64_t seed, uint32_t word_index,
                                    float *vector)
{
    Random seed_stream = {seed}, word_stream = {embeddings->word_hashes[word_index] ^ random_draw_bits(&seed_stream)};
    /* The uniform distribution on +-b has the standard deviation b / sqrt(3). */
    random_fill_uniform(&word_stream, vector, embeddings->vectors.column_count,
                        embeddings->standard_deviation * sqrtf(3));
}
