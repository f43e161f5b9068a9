/* The summary tables of each system's test scores at its selected configuration. */
#include "core/schema/hdf5_paths.h"
#include "models/training/job_scores.h"
#include "results/evaluation/selection.h"
#include "results/evaluation/summary_tables.h"

/* A selection with the test counts of each of its seeds. */
typedef struct ScoredSelection {
    const ModelSelection *selection;
    const TestSet *test_set;
    size_t seed_count, class_count;
    ClassCounts *counts; /* (seed_count, class_count) */
} ScoredSelection;

static const ClassCounts *get_seed_counts(const ScoredSelection *scored, size_t seed_index)
{
    return scored->counts + seed_index * scored->class_count;
}

static Row *add_selection_row(Rows *rows, const ModelSelection *selection)
{
    return summary_tables_add_system_row(rows, selection->system, selection->name);
}

/* Sets the means over seeds of the metrics of `scored_class`, which may be ALL_CLASSES. */
static void set_mean_metrics(Row *row, const ScoredSelection *scored, size_t scored_class)
{
    g_autofree double *f1_scores = g_new(double, scored->seed_count);
    g_autofree Metrics *seed_metrics = g_new(Metrics, scored->seed_count);
    Metrics sums = {};
    for (size_t seed_index = 0; seed_index < scored->seed_count; seed_index++) {
        const ClassCounts *counts = get_seed_counts(scored, seed_index);
        Metrics metrics = scored_class == ALL_CLASSES ? metrics_compute_from_counts(&scored->test_set->task, counts)
                                                      : metrics_compute_for_class(counts[scored_class]);
        seed_metrics[seed_index] = metrics;
        f1_scores[seed_index] = metrics.f1;
        sums.precision += metrics.precision;
        sums.recall += metrics.recall;
    }
    summary_tables_set_f1_statistics(row, f1_scores, model_selection_get_run_count(scored->selection));
    row_set_double(row, "precision", sums.precision / (double)scored->seed_count);
    row_set_double(row, "recall", sums.recall / (double)scored->seed_count);
    if (scored_class == ALL_CLASSES)
        summary_tables_set_score_statistics(row, seed_metrics, model_selection_get_run_count(scored->selection));
}

static const char *format_seeds_without_positives(const ScoredSelection *scored)
{
    g_autoptr(GArray) seeds = seed_set_new();
    for (size_t seed_index = 0; scored->test_set->task.is_binary && seed_index < scored->seed_count; seed_index++)
        if (get_seed_counts(scored, seed_index)[1].predicted_count == 0)
            seed_set_add_seed(seeds, seed_set_get_seed(scored->selection->seeds, seed_index));
    return seed_set_format_text(seeds);
}

static void add_system(Rows *rows, const ScoredSelection *scored)
{
    const ModelSelection *selection = scored->selection;
    Row *row = add_selection_row(rows, selection);
    row_set_string(row, "settings", model_selection_format_settings(selection));
    row_set_integer(row, "tried", (int64_t)selection->candidate_count);
    row_set_integer(row, "finalists", (int64_t)selection->finalist_count);
    row_set_integer(row, "seeds", (int64_t)model_selection_get_run_count(selection));
    row_set_integer(row, "deterministic", selection->system->is_deterministic);
    row_set_string(row, "seed_list", seed_set_format_text(selection->seeds));
    row_set_string(row, "missing", model_selection_format_missing_seeds(selection));
    row_set_string(row, "no_positives", format_seeds_without_positives(scored));
    row_set_double(row, "dev_f1", model_selection_compute_mean_dev_f1(selection));
    if (selection->jobs->len && job_spec_predicts_labels(&model_selection_get_job(selection, 0, 0)->spec))
        row_set_integer(row, PREDICTS_LABELS_FIELD, 1);
    if (scored->test_set->is_scored_by_accuracy)
        row_set_double(row, "dev_accuracy", selection_compute_dev_score(selection, SELECTION_COMPLETE_SEEDS));
    set_mean_metrics(row, scored, ALL_CLASSES);
}

static Row *add_row_copy(Rows *rows, const Row *row)
{
    Row *copy = row_copy(row);
    g_ptr_array_add(rows, copy);
    return copy;
}

/* Adds one row to `seed_rows` for each seed, and one to `job_rows` for each job. `best_job` may be nullptr. */
static void add_seeds_and_jobs(Rows *seed_rows, Rows *job_rows, const ScoredSelection *scored,
                               const JobResult *best_job)
{
    const ModelSelection *selection = scored->selection;
    /* Copying the common columns is faster than interning their names for every row. */
    g_autoptr(GPtrArray) templates = rows_new();
    Row *template = add_selection_row(templates, selection);
    for (size_t seed_index = 0; seed_index < scored->seed_count; seed_index++) {
        row_set_integer(template, "seed", seed_set_get_seed(selection->seeds, seed_index));
        Row *seed_row = add_row_copy(seed_rows, template);
        row_set_double(seed_row, "dev_f1", model_selection_compute_seed_dev_f1(selection, seed_index));
        summary_tables_set_metrics(
            seed_row, metrics_compute_from_counts(&scored->test_set->task, get_seed_counts(scored, seed_index)));
        for (size_t fold_index = 0; fold_index < selection->fold_count; fold_index++) {
            const JobResult *job = model_selection_get_job(selection, seed_index, fold_index);
            Row *job_row = add_row_copy(job_rows, template);
            row_set_integer(job_row, "fold", (int64_t)fold_index);
            row_set_string(job_row, "id", job->spec.id.text);
            row_set_double(job_row, "dev_f1", job->dev_f1);
            row_set_integer(job_row, "best", job == best_job);
        }
    }
}

static void add_classes(Rows *rows, const ScoredSelection *scored)
{
    for (size_t class_index = 0; class_index < scored->class_count; class_index++) {
        Row *row = add_selection_row(rows, scored->selection);
        row_set_string(row, "class", scored->test_set->task.class_names[class_index]);
        set_mean_metrics(row, scored, class_index);
    }
}

static void add_confusion_matrix(Rows *rows, const ScoredSelection *scored)
{
    const TestSet *test_set = scored->test_set;
    size_t pair_counts[MAX_CLASSES][MAX_CLASSES] = {}; /* (gold class, predicted class), summed over seeds */
    for (size_t seed_index = 0; seed_index < scored->seed_count; seed_index++) {
        const uint8_t *predicted_classes = scored->selection->predicted_classes[seed_index];
        for (size_t i = 0; i < test_set->example_count; i++)
            pair_counts[label_get_gold_class(test_set->labels[i], predicted_classes[i])][predicted_classes[i]]++;
    }
    for (size_t gold_class = 0; gold_class < scored->class_count; gold_class++) {
        for (size_t predicted_class = 0; predicted_class < scored->class_count; predicted_class++) {
            Row *row = add_selection_row(rows, scored->selection);
            row_set_string(row, "gold", test_set->task.class_names[gold_class]);
            row_set_string(row, "guess", test_set->task.class_names[predicted_class]);
            row_set_double(row, "pairs", (double)pair_counts[gold_class][predicted_class] / (double)scored->seed_count);
        }
    }
}

/* Returns the set that contains the best selection of each group. */
static GHashTable *find_best_selections(const RunIndex *index, const GPtrArray *selections)
{
    GHashTable *best_selections = g_hash_table_new(nullptr, nullptr);
    for (size_t i = 0; i < index->groups->len; i++) {
        const ModelSelection *best =
            selection_find_best_system(selections, index->groups->pdata[i], SELECTION_COMPLETE_SEEDS);
        if (best)
            g_hash_table_add(best_selections, (void *)best);
    }
    return best_selections;
}

void summary_tables_add_scores(ArrayMap *tables, const RunIndex *index, const GPtrArray *selections)
{
    g_autoptr(GPtrArray) system_rows = rows_new(), seed_rows = rows_new(), job_rows = rows_new();
    g_autoptr(GPtrArray) class_rows = rows_new(), confusion_rows = rows_new();
    g_autoptr(GHashTable) best_selections = find_best_selections(index, selections);
    for (size_t i = 0; i < selections->len; i++) {
        const ModelSelection *selection = selections->pdata[i];
        const TestSet *test_set = &selection->system->group->test_set;
        size_t seed_count = selection->seeds->len, class_count = test_set->task.class_count;
        g_autofree ClassCounts *counts = g_new(ClassCounts, (seed_count * class_count));
        for (size_t seed_index = 0; seed_index < seed_count; seed_index++)
            model_selection_count_predictions(selection, seed_index, counts + seed_index * class_count);
        ScoredSelection scored = {selection, test_set, seed_count, class_count, counts};

        add_system(system_rows, &scored);
        bool is_best = g_hash_table_contains(best_selections, selection);
        add_seeds_and_jobs(seed_rows, job_rows, &scored, is_best ? selection_find_best_job(selection->jobs) : nullptr);
        if (!test_set->task.is_binary && seed_count) {
            add_classes(class_rows, &scored);
            add_confusion_matrix(confusion_rows, &scored);
        }
    }
    array_map_put_rows(tables, PATH_SUMMARY "/systems", system_rows);
    array_map_put_rows(tables, PATH_SUMMARY "/scores", seed_rows);
    array_map_put_rows(tables, PATH_SUMMARY "/chosen", job_rows);
    array_map_put_rows(tables, PATH_SUMMARY "/classes", class_rows);
    array_map_put_rows(tables, PATH_SUMMARY "/confusion", confusion_rows);
}
