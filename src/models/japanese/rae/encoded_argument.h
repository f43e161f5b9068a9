/* The node vectors of one argument, and the features that compare two arguments. */
#pragma once

#include "models/japanese/rae/recursive_encoder.h"

/* The side length of the pooled similarity matrix. */
constexpr size_t POOLED_GRID_SIZE = 5;

/* The vectors have unit length, and are valid until the next encoded_argument_set_span. */
typedef struct EncodedArgument {
    Composition *composition;
    RecursiveEncoder *encoder;
    GPtrArray *vectors;              /* of the words, bunsetsu, predicate-argument pairs and sentences, in that order */
    size_t subsentence_vector_count; /* the number of `vectors` before the first sentence */
    const float *root_vector;        /* of the complete argument */
} EncodedArgument;

/* Borrows `embeddings` (word_count, dim) and `encoder_weights` (2 dim + 1, dim). The caller frees the result. */
EncodedArgument *encoded_argument_new(Matrix embeddings, Matrix encoder_weights);
void encoded_argument_free(EncodedArgument *argument);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EncodedArgument, encoded_argument_free)
/* Replaces the vectors of `argument` with those of `span`, which must not be empty. */
void encoded_argument_set_span(EncodedArgument *argument, TreeSpan span);

/* Dynamic pooling: sets each element of `pooled` (POOLED_GRID_SIZE, POOLED_GRID_SIZE) to the maximum of one block of
   the matrix of cosines between `row_vectors` and `column_vectors`. Both contain at least one unit vector of `dim`
   elements. A block covers 1/POOLED_GRID_SIZE of a side, rounded down, and the last block includes the remainder. On a
   side with fewer than POOLED_GRID_SIZE vectors, each is repeated until there are enough. */
void encoded_argument_pool_cosines(const GPtrArray *row_vectors, const GPtrArray *column_vectors, size_t dim,
                                   float *pooled);
/* Sets `difference` (dim) to the mean of u - v over the subsentence vectors u of `first` and v of `second`. */
void encoded_argument_compute_mean_difference(const EncodedArgument *first, const EncodedArgument *second,
                                              float *difference);
