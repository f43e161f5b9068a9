#include "workflows/explain/link_index.h"

#include "math/stats/classification_task.h"

struct LinkIndex {
    const Corpus *corpus;
    uint32_t *cluster_indices; /* of each pair: its document, or itself if the corpus has fewer than two documents */
    size_t cluster_count;
    uint32_t *cell_counts; /* of each pair */
    uint32_t *starts;      /* the linked cells of pair p are linked_cells[starts[p] .. starts[p + 1]] */
    uint32_t *linked_cells;
};

/* Packs two frame indices into a hash table key. GLib hashes only the low half, so both contribute to it. */
static void *make_frame_pair_key(uint32_t first, uint32_t second)
{
    return GSIZE_TO_POINTER((size_t)first << 32 | (first * 0x9e3779b1U ^ second));
}

/* Returns the set of keys (frame of argument 1, frame of argument 2) that `filter` selects. */
static GHashTable *find_linked_frame_pairs(const FrameNet *framenet, LinkFilter filter)
{
    GHashTable *keys = g_hash_table_new(nullptr, nullptr);
    for (size_t i = 0; i < framenet->triple_count; i++) {
        FrameTriple triple = framenet->triples[i];
        if (filter.relation_index != VOCABULARY_ABSENT && filter.relation_index != triple.relation)
            continue;
        if (filter.frame_index != VOCABULARY_ABSENT && filter.frame_index != triple.parent &&
            filter.frame_index != triple.child)
            continue;
        if (filter.parent_position != PARENT_IN_ARG2)
            g_hash_table_add(keys, make_frame_pair_key(triple.parent, triple.child));
        if (filter.parent_position != PARENT_IN_ARG1)
            g_hash_table_add(keys, make_frame_pair_key(triple.child, triple.parent));
    }
    return keys;
}

static void assign_clusters(LinkIndex *index)
{
    const Corpus *corpus = index->corpus;
    g_autoptr(Vocabulary) documents = vocabulary_new();
    for (size_t i = 0; i < corpus->pair_count; i++)
        index->cluster_indices[i] = vocabulary_add_word(documents, corpus->pairs[i].document);
    index->cluster_count = vocabulary_get_size(documents);
    if (index->cluster_count >= 2)
        return;
    for (uint32_t i = 0; i < corpus->pair_count; i++)
        index->cluster_indices[i] = i;
    index->cluster_count = corpus->pair_count;
}

LinkIndex *link_index_new(const Corpus *corpus, ArgumentLists frames, const FrameNet *framenet, LinkFilter filter)
{
    LinkIndex *index = g_new(LinkIndex, 1);
    *index = (LinkIndex){.corpus = corpus,
                         .cluster_indices = g_new(uint32_t, corpus->pair_count),
                         .cell_counts = g_new(uint32_t, corpus->pair_count),
                         .starts = g_new0(uint32_t, corpus->pair_count + 1)};
    assign_clusters(index);
    g_autoptr(GHashTable) linked_keys = find_linked_frame_pairs(framenet, filter);
    g_autoptr(GArray) linked_cells = g_array_new(false, false, sizeof(uint32_t));
    for (size_t pair_index = 0; pair_index < corpus->pair_count; pair_index++) {
        size_t row_count, column_count;
        const uint32_t *first = argument_lists_get_items(frames, pair_index, 0, &row_count);
        const uint32_t *second = argument_lists_get_items(frames, pair_index, 1, &column_count);
        for (uint32_t cell = 0; cell < row_count * column_count; cell++)
            if (g_hash_table_contains(linked_keys,
                                      make_frame_pair_key(first[cell / column_count], second[cell % column_count])))
                g_array_append_val(linked_cells, cell);
        index->cell_counts[pair_index] = (uint32_t)(row_count * column_count);
        index->starts[pair_index + 1] = linked_cells->len;
    }
    index->linked_cells = g_array_steal(linked_cells, nullptr);
    return index;
}

void link_index_free(LinkIndex *index)
{
    if (!index)
        return;
    g_free(index->cluster_indices);
    g_free(index->cell_counts);
    g_free(index->starts);
    g_free(index->linked_cells);
    g_free(index);
}

static size_t count_linked_cells(const LinkIndex *index, size_t pair_index)
{
    return index->starts[pair_index + 1] - index->starts[pair_index];
}

bool link_index_has_contrast(const LinkIndex *index, size_t pair_index)
{
    size_t linked_count = count_linked_cells(index, pair_index);
    return linked_count > 0 && linked_count < index->cell_counts[pair_index];
}

static void add_observation(ClusterTotal *total, double value)
{
    total->sum += value;
    total->observation_count++;
}

LinkOccurrence link_index_count_occurrences(const LinkIndex *index, const char *sense, Split split)
{
    size_t cluster_count = index->cluster_count;
    g_autofree ClusterTotal *clusters = g_new0(ClusterTotal, 2 * cluster_count); /* negative, then positive */
    for (size_t i = 0; i < index->corpus->pair_count; i++) {
        const Pair *pair = &index->corpus->pairs[i];
        if (split == SPLIT_NONE || split == pair->split)
            add_observation(
                &clusters[sense_list_contains(pair->senses, sense) * cluster_count + index->cluster_indices[i]],
                count_linked_cells(index, i) > 0);
    }
    LinkOccurrence occurrence;
    for (size_t class_index = 0; class_index < 2; class_index++) {
        const ClusterTotal *class_clusters = clusters + class_index * cluster_count;
        occurrence.totals[class_index] = interval_sum_clusters(class_clusters, cluster_count);
        occurrence.proportions[class_index] = interval_estimate_clustered_proportion(class_clusters, cluster_count);
    }
    occurrence.difference = interval_estimate_difference(occurrence.proportions[1], occurrence.proportions[0]);
    return occurrence;
}

/* One observation is a job's attention on the linked cells of a pair, minus that pair's uniform fraction. */
struct LinkAttention {
    const LinkIndex *index;
    ClusterTotal *pair_totals, *seed_totals;
    size_t seed_count;
};

LinkAttention *link_attention_new(const LinkIndex *index, size_t seed_count)
{
    LinkAttention *attention = g_new(LinkAttention, 1);
    *attention = (LinkAttention){index, g_new0(ClusterTotal, index->corpus->pair_count),
                                 g_new0(ClusterTotal, seed_count), seed_count};
    return attention;
}

void link_attention_free(LinkAttention *attention)
{
    if (!attention)
        return;
    g_free(attention->pair_totals);
    g_free(attention->seed_totals);
    g_free(attention);
}

static double compute_uniform_fraction(const LinkIndex *index, size_t pair_index)
{
    return (double)count_linked_cells(index, pair_index) / index->cell_counts[pair_index];
}

void link_attention_add_pair(LinkAttention *attention, size_t seed_index, size_t pair_index, const float *weights)
{
    const LinkIndex *index = attention->index;
    double excess = -compute_uniform_fraction(index, pair_index);
    for (size_t i = index->starts[pair_index]; i < index->starts[pair_index + 1]; i++)
        excess += weights[index->linked_cells[i]];
    add_observation(&attention->pair_totals[pair_index], excess);
    add_observation(&attention->seed_totals[seed_index], excess);
}

LinkAttentionSummary link_attention_compute_summary(const LinkAttention *attention)
{
    const LinkIndex *index = attention->index;
    g_autofree ClusterTotal *clusters = g_new0(ClusterTotal, index->cluster_count);
    ClusterTotal uniform_total = {};
    for (size_t pair_index = 0; pair_index < index->corpus->pair_count; pair_index++) {
        ClusterTotal pair_total = attention->pair_totals[pair_index];
        if (pair_total.observation_count > 0) {
            add_observation(&clusters[index->cluster_indices[pair_index]],
                            pair_total.sum / pair_total.observation_count);
            add_observation(&uniform_total, compute_uniform_fraction(index, pair_index));
        }
    }
    double uniform_fraction = uniform_total.sum / uniform_total.observation_count;
    Interval difference =
        interval_estimate_clustered_mean(clusters, index->cluster_count, attention->seed_totals, attention->seed_count);
    return (LinkAttentionSummary){.pair_count = (size_t)uniform_total.observation_count,
                                  .observed_fraction = uniform_fraction + difference.value,
                                  .uniform_fraction = uniform_fraction,
                                  .difference = difference};
}
