#include "core/base/random.h"

#include "core/base/hash.h"

Random random_create_stream(uint64_t seed, const char *purpose)
{
    return (Random){hash_add_string(seed, purpose)};
}

void random_fill_uniform(Random *random, float *values, size_t count, float bound)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(2 * random_draw_uniform(random) - 1) * bound;
}

void random_sample_items(Random *random, uint32_t *items, size_t item_count, size_t sample_count)
{
    for (size_t i = 0; i < sample_count; i++) {
        size_t j = i + random_draw_index(random, (uint32_t)(item_count - i));
        uint32_t item = items[j];
        items[j] = items[i];
        items[i] = item;
    }
}
