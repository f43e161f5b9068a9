/* User-defined encoders, which share the classifier with the built-in ones: `model: [word, mine+word]`. */
#ifndef DISCOSWEEP_ENCODER_H
#define DISCOSWEEP_ENCODER_H

#include <stddef.h>

#include "discosweep/corpus.h"

/* Maps a pair to `width` floats. The pairs that it receives have no sense and no split. */
typedef struct DiscosweepEncoder {
    const char *name;
    int revision; /* increment it when the code changes, so that earlier jobs become stale */
    size_t width;
    /* Fills `out` (width), which is zero on entry. If `parameters` is 0, it is called once for each pair, before
       training, and `weights` is NULL. */
    void (*forward)(void *context, const float *weights, const DiscosweepPair *pair, float *out);

    /* The next three members are for a trainable encoder, which has `parameters` weights. The library trains them with
       the job's optimiser, and stores those of the best epoch. The functions run in the worker processes, each of which
       has its own copy of `context`. */
    size_t parameters;
    /* Adds the gradient for `pair` to `d_weights` (parameters), given the output `out` of `forward` and the gradient
       `d_out` (width) of the loss with respect to it. */
    void (*backward)(void *context, const float *weights, const DiscosweepPair *pair, const float *out,
                     const float *d_out, float *d_weights);
    /* May modify the initial `weights`, which are drawn uniformly from +-1/sqrt(width) with the job's seed. May be
       NULL. */
    void (*start)(void *context, float *weights);

    void *context;
} DiscosweepEncoder;

/* Registers a copy of `encoder`. Call it on every rank, from one thread, before running or predicting. */
DiscosweepStatus discosweep_register_encoder(const DiscosweepEncoder *encoder, DiscosweepError *err);

#endif
