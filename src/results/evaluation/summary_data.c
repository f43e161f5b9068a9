/* The summary tables that need no predictions: pair counts, test sets, trivial baselines and failed jobs. */
#include "core/schema/hdf5_paths.h"
#include "results/evaluation/summary_tables.h"

/* Adds the row of `sense` in the test corpus of `group`. An empty `sense` counts all pairs. */
static void add_pair_counts(Rows *rows, const TestGroup *group, const char *sense)
{
    const ExampleTable *examples = group->examples;
    int64_t train_count = 0, dev_count = 0, test_count = 0, total_count = 0;
    for (size_t i = 0; i < examples->senses->row_count; i++) {
        if (*sense && !sense_list_contains(array_get_string(examples->senses, i), sense))
            continue;
        const char *split = array_get_string(examples->splits, i);
        train_count += g_str_equal(split, "train");
        dev_count += g_str_equal(split, "dev");
        test_count += g_str_equal(split, "test");
        total_count++;
    }
    Row *row = rows_add_row(rows);
    row_set_string(row, "corpus", group->test_corpus);
    row_set_string(row, "sense", sense);
    row_set_integer(row, "train_pairs", train_count);
    row_set_integer(row, "dev_pairs", dev_count);
    row_set_integer(row, "test_pairs", test_count);
    row_set_integer(row, "all_pairs", total_count);
}

/* Adds the rows of each test corpus of `groups`: one for each class that is scored on it, and one for all pairs. */
static void add_corpus_pair_counts(Rows *rows, const GPtrArray *groups)
{
    g_autoptr(GHashTable) finished_corpora = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < groups->len; i++) {
        const TestGroup *first_group = groups->pdata[i];
        if (!g_hash_table_add(finished_corpora, (void *)first_group->test_corpus))
            continue;
        g_autoptr(GHashTable) finished_senses = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t k = i; k < groups->len; k++) {
            const TestGroup *group = groups->pdata[k];
            for (StringList sense = group->test_set.task.class_names;
                 *sense && group->examples == first_group->examples; sense++)
                if (g_hash_table_add(finished_senses, (void *)*sense))
                    add_pair_counts(rows, group, *sense);
        }
        add_pair_counts(rows, first_group, "");
    }
}

/* Adds the expected scores of a classifier that predicts each class in proportion to `prediction_rates`. */
static void add_baseline(Rows *rows, const TestGroup *group, const char *name, const double *prediction_rates)
{
    ClassCounts counts[MAX_CLASSES];
    test_set_compute_random_baseline_counts(&group->test_set, prediction_rates, counts);
    Row *row = summary_tables_add_group_row(rows, group);
    row_set_string(row, "baseline", name);
    summary_tables_set_metrics(row, metrics_compute_from_counts(&group->test_set.task, counts));
}

static void add_baselines(Rows *rows, const TestGroup *group)
{
    const TestSet *test_set = &group->test_set;
    double gold_counts[MAX_CLASSES] = {};
    for (size_t i = 0; i < test_set->example_count; i++)
        gold_counts[test_set->labels[i].first_class]++;
    add_baseline(rows, group, "random", gold_counts);

    size_t majority_class = 0;
    for (size_t class_index = 1; class_index < test_set->task.class_count; class_index++)
        if (gold_counts[class_index] > gold_counts[majority_class])
            majority_class = class_index;
    double constant_rates[MAX_CLASSES] = {};
    constant_rates[test_set->task.is_binary ? 1 : majority_class] = 1;
    add_baseline(rows, group, test_set->task.is_binary ? "always positive" : "always commonest", constant_rates);
}

static void add_test_set(Rows *rows, const TestGroup *group)
{
    Row *row = summary_tables_add_group_row(rows, group);
    row_set_integer(row, "folds", (int64_t)group->test_set.fold_count);
    row_set_integer(row, "fold_seed", group->fold_seed);
    row_set_integer(row, "pairs", (int64_t)group->test_set.example_count);
    row_set_integer(row, "documents", group->is_sampled_by_example ? 0 : (int64_t)group->test_set.document_count);
    row_set_integer(row, "overlap", (int64_t)group->overlap_count);
}

static void add_failure(Rows *rows, const FailedRun *run)
{
    Row *row = summary_tables_add_system_row(rows, run->system, run->system->name);
    row_set_string(row, "settings", system_format_axis_values(run->system, run->spec));
    row_set_integer(row, "seed", run->spec->seed);
    row_set_integer(row, "fold", run->spec->fold_index);
    row_set_string(row, "id", run->spec->id.text);
    row_set_string(row, "reason", run->reason);
}

void summary_tables_add_data(ArrayMap *tables, const RunIndex *index)
{
    g_autoptr(GPtrArray) pair_counts = rows_new(), test_sets = rows_new();
    g_autoptr(GPtrArray) baselines = rows_new(), failures = rows_new();
    for (size_t i = 0; i < index->groups->len; i++) {
        const TestGroup *group = index->groups->pdata[i];
        add_test_set(test_sets, group);
        add_baselines(baselines, group);
    }
    add_corpus_pair_counts(pair_counts, index->groups);
    for (size_t i = 0; i < index->failed_runs->len; i++)
        add_failure(failures, &g_array_index(index->failed_runs, FailedRun, i));
    array_map_put_rows(tables, PATH_SUMMARY "/data", pair_counts);
    array_map_put_rows(tables, PATH_SUMMARY "/test_sets", test_sets);
    array_map_put_rows(tables, PATH_SUMMARY "/baselines", baselines);
    array_map_put_rows(tables, PATH_SUMMARY "/failures", failures);
}
