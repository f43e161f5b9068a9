/* Pseudo-random streams (SplitMix64). Stored results depend on every bit of their output. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Random {
    uint64_t state;
} Random;

/* Returns the stream for `seed` and `purpose`. Streams with different purposes are independent, so one component of a
   model never changes the values that another draws. */
Random random_create_stream(uint64_t seed, const char *purpose);

/* Returns the next 64 bits of `random`. */
static inline uint64_t random_draw_bits(Random *random)
{
    uint64_t z = random->state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

/* Returns a uniform integer in [0, bound). */
static inline uint32_t random_draw_index(Random *random, uint32_t bound)
{
    return (uint32_t)(((random_draw_bits(random) >> 32) * bound) >> 32);
}

/* Returns a uniform double in [0, 1). */
static inline double random_draw_uniform(Random *random)
{
    return (double)(int64_t)(random_draw_bits(random) >> 11) * 0x1p-53;
}

/* Fills the `count` elements of `values` uniformly from [-bound, bound). */
void random_fill_uniform(Random *random, float *values, size_t count, float bound);
/* Partial Fisher-Yates shuffle: moves a sample of `sample_count` of the `item_count` items to the front of `items`, in
   random order. */
void random_sample_items(Random *random, uint32_t *items, size_t item_count, size_t sample_count);
