#include "math/ml/subset.h"

#include "core/base/random.h"

void subset_clear(Subset *subset)
{
    g_free(subset->pair_indices);
    g_free(subset->labels);
}

size_t subset_count_class_members(Subset subset, size_t class_index)
{
    size_t member_count = 0;
    for (size_t i = 0; i < subset.pair_count; i++)
        member_count += label_has_class(subset.labels[i], class_index);
    return member_count;
}

Subset subset_sample_balanced(const Subset *subset, uint64_t seed)
{
    size_t class_sizes[MAX_CLASSES] = {}, min_class_size = SIZE_MAX;
    g_autofree uint32_t *order = g_new(uint32_t, subset->pair_count);
    for (size_t i = 0; i < subset->pair_count; i++) {
        class_sizes[subset->labels[i].first_class]++;
        order[i] = (uint32_t)i;
    }
    for (size_t k = 0; k < MAX_CLASSES; k++)
        if (class_sizes[k])
            min_class_size = MIN(min_class_size, class_sizes[k]);
    Random random = random_create_stream(seed, "balance");
    random_sample_items(&random, order, subset->pair_count, subset->pair_count);

    /* Keeps the last min_class_size pairs of each class in the shuffled order. */
    Subset sample = {g_new(uint32_t, subset->pair_count), g_new(Label, subset->pair_count), 0};
    for (size_t i = 0; i < subset->pair_count; i++) {
        Label label = subset->labels[order[i]];
        if (class_sizes[label.first_class]-- <= min_class_size) {
            sample.pair_indices[sample.pair_count] = subset->pair_indices[order[i]];
            sample.labels[sample.pair_count++] = label;
        }
    }
    return sample;
}
