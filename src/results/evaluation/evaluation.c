#include "results/evaluation/evaluation.h"

#include "core/schema/hdf5_paths.h"
#include "results/evaluation/derived_scores.h"
#include "results/evaluation/summary_packages.h"
#include "results/evaluation/summary_tables.h"
#include "results/evaluation/tests_table.h"

typedef enum SweepState : uint8_t { SWEEP_FINISHED, SWEEP_UNFINISHED, SWEEP_SEARCHING, SWEEP_SHARD } SweepState;

static const char *const SWEEP_STATE_NAMES[] = {[SWEEP_FINISHED] = "finished",
                                                [SWEEP_UNFINISHED] = "unfinished",
                                                [SWEEP_SEARCHING] = "searching",
                                                [SWEEP_SHARD] = "shard"};

static SweepState get_sweep_state(const SweepMetadata *metadata, const RunIndex *index)
{
    if (metadata->shard.count)
        return SWEEP_SHARD;
    if (metadata->is_searching)
        return SWEEP_SEARCHING;
    return index->pending_count || !index->finished_count ? SWEEP_UNFINISHED : SWEEP_FINISHED;
}

/* `is_overridden` is true if `options` differs from what the sweep file declared. */
static void add_study_table(ArrayMap *tables, SweepState state, const RunIndex *index, const TestOptions *options,
                            bool is_overridden, const char *const compared_systems[2])
{
    g_autoptr(Row) row = row_new();
    row_set_string(row, "state", SWEEP_STATE_NAMES[state]);
    row_set_integer(row, "finished", (int64_t)index->finished_count);
    row_set_integer(row, "failed", index->failed_runs->len);
    row_set_integer(row, "waiting", (int64_t)index->pending_count);
    row_set_string(row, "test", options->primary_method->name);
    row_set_string(row, "test_title", options->primary_method->title);
    row_set_integer(row, "samples_documents", options->primary_method->samples_documents);
    row_set_string(row, "correction", options->correction->name);
    row_set_string(row, "correction_title", options->correction->title);
    row_set_double(row, "alpha", options->alpha);
    row_set_double(row, "margin", options->margin);
    row_set_integer(row, "amended", is_overridden);
    row_set_string(row, "baseline", !compared_systems[0] && compared_systems[1] ? compared_systems[1] : "");
    array_map_put_row(tables, PATH_SUMMARY "/study", row);
}

Status evaluation_compute_tables(const EvaluationInput *input, const TestOverrides *overrides, ArrayMap **tables,
                                 Error *err)
{
    static const TestOverrides NO_OVERRIDES = {};
    overrides = overrides ? overrides : &NO_OVERRIDES;
    TestOptions declared_options;
    TRY(test_options_read_metadata(input->metadata, &declared_options, err));
    TestOptions options = declared_options;
    TRY(test_options_apply_overrides(&options, overrides, err));
    TRY(test_options_check_margin(&options, err));

    g_autoptr(RunIndex) index = run_index_new(input, input->plan);
    g_autoptr(ComparisonPlan) plan = nullptr;
    TRY(comparison_plan_new(input, index, overrides->compared_systems, &plan, err));
    g_autoptr(PredictionCache) cache = prediction_cache_new(input);
    for (size_t i = 0; i < plan->selections->len; i++)
        TRY(prediction_cache_load_selection(cache, plan->selections->pdata[i], err));

    SweepState state = get_sweep_state(input->metadata, index);
    g_autoptr(ArrayMap) new_tables = array_map_new();
    add_study_table(new_tables, state, index, &options, !test_options_are_equivalent(&options, &declared_options),
                    overrides->compared_systems);
    summary_tables_add_data(new_tables, index);
    summary_tables_add_excluded(new_tables, input);
    summary_packages_add_table(new_tables, input);
    summary_tables_add_scores(new_tables, index, plan->selections);
    TRY(summary_tables_add_curves(new_tables, index, cache, err));
    summary_tables_add_settings(new_tables, input, index);
    g_autoptr(GPtrArray) pools = corpus_pools_create(input, index);
    summary_tables_add_pools(new_tables, plan->selections, pools);
    if (options.should_run_random_effects && !pools->len)
        log_notice(
            "the random-effects test is omitted, since it requires two or more training corpora under `corpora:`");
    g_autoptr(GHashTable) slices_by_group = test_slices_create_by_group(input, index);
    summary_tables_add_slices(new_tables, plan->selections, slices_by_group);
    if (state == SWEEP_FINISHED)
        tests_table_add(new_tables, plan, pools, slices_by_group, &options);
    *tables = g_steal_pointer(&new_tables);
    return STATUS_OK;
}

static void warn_if_too_few_seeds(const ComparisonPlan *plan, const TestOptions *options)
{
    size_t seed_count = SIZE_MAX;
    for (size_t i = 0; i < plan->selections->len; i++)
        seed_count = MIN(seed_count, ((const ModelSelection *)plan->selections->pdata[i])->planned_seeds->len);
    size_t family_size = MAX(comparison_plan_get_family_size(plan, FAMILY_MODELS, false), 1);
    size_t min_seed_count = test_method_get_min_seed_count(
        options->primary_method, (TestParameters){.alpha = options->alpha, .family_size = family_size});
    if (seed_count < min_seed_count)
        log_notice("with %zu seed%s, %s may be unable to reach alpha = %g in a family of %zu comparison%s; plan at "
                   "least %zu seeds",
                   seed_count, string_get_plural_suffix(seed_count), options->primary_method->title, options->alpha,
                   family_size, string_get_plural_suffix(family_size), min_seed_count);
    else if (seed_count == 1)
        log_notice("with one seed, a verdict applies only to that run; plan several seeds, as with `seed: auto`");
}

Status evaluation_check_plan(const EvaluationInput *input, bool should_warn, Error *err)
{
    TestOptions options;
    TRY(test_options_read_metadata(input->metadata, &options, err));
    TRY(test_options_check_margin(&options, err));
    g_autoptr(RunIndex) index = run_index_new(input, input->plan);
    g_autoptr(ComparisonPlan) plan = nullptr;
    TRY(comparison_plan_new(input, index, (const char *[2]){}, &plan, err));
    if (should_warn && !input->metadata->is_searching)
        warn_if_too_few_seeds(plan, &options);
    return STATUS_OK;
}
