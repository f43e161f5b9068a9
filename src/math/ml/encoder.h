/* The interface that maps argument pairs to the classifier's input, and two general implementations. */
#pragma once

#include "math/ml/parameter.h"
#include "math/ml/subset.h"

/* An implementation's struct has an Encoder as its first member. */
typedef struct Encoder Encoder;
struct Encoder {
    const char *name; /* borrowed; part of the names of stored weights */
    size_t output_dim;
    PrefetchQueue backward_reads; /* optional: `forward` may list memory that `backward` will read */

    /* Sets `output` (batch size, output_dim) for the dataset's pairs `pair_indices` (batch size). If `is_training`, a
       call of `backward` follows, and `pair_indices` stays valid until then. */
    void (*forward)(Encoder *encoder, Matrix output, const uint32_t *pair_indices, bool is_training);
    void (*free)(Encoder *encoder);

    /* The remaining functions may be nullptr in an encoder without parameters. */

    /* Updates the parameters for the last forward pass, which produced `output`. May overwrite `d_output`. */
    void (*backward)(Encoder *encoder, Matrix d_output, Matrix output, AdamStep step);
    /* Copies the parameters into `weights`. Training calls it at each new best epoch, always with the same map. */
    void (*save_weights)(Encoder *encoder, ArrayMap *weights);
    /* Copies the parameters from `weights`. Returns an input error if an array is missing or invalid. */
    Status (*load_weights)(Encoder *encoder, ArrayMap *weights, Error *err);
};

/* Returns an encoder whose output is the pair's row of `features` (pair count, output_dim). Columns are standardised on
   `train` and scaled so that the mean squared norm of a row is 1, as for the other encoders. If `train` is empty,
   load_weights must be called before use. Borrows `name` and `features`. */
Encoder *feature_encoder_new(const char *name, Matrix features, Subset train);

/* Returns an encoder that runs `inner` at most once for each of the dataset's `pair_count` pairs. Takes ownership of
   `inner`, which must have no parameters. */
Encoder *cached_encoder_new(Encoder *inner, size_t pair_count);

/* Ensures that the heap array `pointer` has `required_count` elements, and updates `capacity`. An encoder's buffers
   grow to fit the largest batch and are then reused, so the training loop does not allocate. */
#define ENSURE_CAPACITY(pointer, capacity, required_count)                                                             \
    do {                                                                                                               \
        if ((required_count) > (capacity)) {                                                                           \
            (capacity) = 2 * (required_count);                                                                         \
            (pointer) = g_realloc_n(pointer, capacity, sizeof *(pointer));                                             \
        }                                                                                                              \
    } while (false)
