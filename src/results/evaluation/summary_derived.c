/* The summary tables of scores on slices, and of means over corpora. */
#include "core/schema/hdf5_paths.h"
#include "results/evaluation/corpus_pool.h"
#include "results/evaluation/summary_tables.h"
#include "results/evaluation/test_slice.h"

static Metrics compute_seed_metrics(const ModelSelection *selection, size_t seed_index, const bool *is_included)
{
    ClassCounts counts[MAX_CLASSES];
    model_selection_count_subset(selection, seed_index, is_included, counts);
    return metrics_compute_from_counts(&selection->system->group->test_set.task, counts);
}

void summary_tables_add_slices(ArrayMap *tables, const GPtrArray *selections, GHashTable *slices_by_group)
{
    g_autoptr(GPtrArray) rows = rows_new();
    for (size_t selection_index = 0; selection_index < selections->len; selection_index++) {
        const ModelSelection *selection = selections->pdata[selection_index];
        const GArray *slices = g_hash_table_lookup(slices_by_group, selection->system->group);
        size_t run_count = model_selection_get_run_count(selection);
        g_autofree Metrics *metrics = g_new(Metrics, run_count);
        for (size_t i = 0; run_count && i < slices->len; i++) {
            const TestSlice *slice = &g_array_index(slices, TestSlice, i);
            for (size_t seed_index = 0; seed_index < run_count; seed_index++)
                metrics[seed_index] = compute_seed_metrics(selection, seed_index, slice->is_member);
            Row *row = summary_tables_add_system_row(rows, selection->system, selection->name);
            test_slice_set_columns(slice, row);
            summary_tables_set_score_statistics(row, metrics, run_count);
        }
    }
    array_map_put_rows(tables, PATH_SUMMARY "/slices", rows);
}

/* `selections` (ModelSelection) are one system on each corpus of `pool`. */
static void add_pooled_system(Rows *rows, const CorpusPool *pool, const GPtrArray *selections)
{
    const ModelSelection *first = selections->pdata[0];
    g_autoptr(GArray) seeds =
        model_selections_find_common_seeds((const ModelSelection **)selections->pdata, selections->len);
    size_t run_count = first->system->is_deterministic ? MIN(seeds->len, 1) : seeds->len;
    g_autofree Metrics *means = g_new0(Metrics, run_count);
    for (size_t i = 0; i < selections->len; i++) {
        const ModelSelection *selection = selections->pdata[i];
        for (size_t run_index = 0; run_index < run_count; run_index++) {
            size_t seed_index = seed_set_find_index(selection->seeds, seed_set_get_seed(seeds, run_index));
            Metrics metrics = compute_seed_metrics(selection, seed_index, nullptr);
            means[run_index].f1 += metrics.f1 / selections->len;
            means[run_index].accuracy += metrics.accuracy / selections->len;
        }
    }
    Row *row = summary_tables_add_system_row(rows, first->system, first->name);
    corpus_pool_set_columns(pool->groups, row);
    row_set_integer(row, "seeds", (int64_t)run_count);
    summary_tables_set_score_statistics(row, means, run_count);
}

/* Adds a row for each system that every corpus of `pool` has. */
static void add_pooled_systems(Rows *rows, const CorpusPool *pool, const GPtrArray *selections)
{
    g_autoptr(GHashTable) selections_by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < selections->len; i++) {
        ModelSelection *selection = selections->pdata[i];
        if (!g_ptr_array_find(pool->groups, selection->system->group, nullptr))
            continue;
        GPtrArray *system_selections = g_hash_table_lookup(selections_by_name, selection->name);
        if (!system_selections)
            g_hash_table_insert(selections_by_name, (void *)selection->name, system_selections = g_ptr_array_new());
        g_ptr_array_add(system_selections, selection);
        if (system_selections->len == pool->groups->len)
            add_pooled_system(rows, pool, system_selections);
    }
}

void summary_tables_add_pools(ArrayMap *tables, const GPtrArray *selections, const GPtrArray *pools)
{
    g_autoptr(GPtrArray) pool_rows = rows_new(), system_rows = rows_new();
    for (size_t i = 0; i < pools->len; i++) {
        const CorpusPool *pool = pools->pdata[i];
        Row *row = rows_add_row(pool_rows);
        corpus_pool_set_columns(pool->groups, row);
        row_set_string(row, "note", pool->shared_document_note);
        if (!*pool->shared_document_note)
            add_pooled_systems(system_rows, pool, selections);
    }
    array_map_put_rows(tables, PATH_SUMMARY "/pools", pool_rows);
    array_map_put_rows(tables, PATH_SUMMARY "/pooled", system_rows);
}
