#include "core/schema/analysis_history.h"

#include "core/base/seed_set.h"
#include "core/schema/hdf5_paths.h"

static StringList add_distinct(StringList list, const char *string)
{
    return string_list_contains(list, string) ? list : string_list_append(list, string);
}

/* Adds the relation of `spec`, once for each corpus that it is tested on. */
static StringList add_test_sets(StringList list, const JobSpec *spec)
{
    const char *corpus = job_spec_get_corpus(spec);
    list = add_distinct(list, corpus_format_test_set(spec->relation, corpus, corpus));
    for (StringList target = job_spec_get_targets(spec); *target; target++)
        list = add_distinct(list, corpus_format_test_set(spec->relation, corpus, *target));
    return list;
}

static const char *join_sorted(StringList list)
{
    size_t count = string_list_get_count(list);
    g_autofree const char **sorted = g_memdup2(string_list_intern(list), (count + 1) * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, string_compare_indirect);
    return string_list_join(sorted, ", ");
}

/* Returns a description of the thresholds that release 0.1.0, which had no `threshold:`, used for `models`. */
static const char *describe_unset_threshold(const SweepRecord *sweep, StringList models)
{
    size_t model_count = string_list_get_count(models), external_count = 0;
    for (size_t i = 0; i < model_count; i++) {
        const ModelDeclaration *declaration = model_declarations_find(sweep->declarations, models[i]);
        external_count +=
            declaration && declaration->kind != DECLARATION_FEATURES && declaration->kind != DECLARATION_ENCODER;
    }
    return !external_count ? "0.5" : external_count == model_count ? "dev" : "0.5 for built-in models, dev for others";
}

AnalysisRecord *analysis_history_describe_sweep(const SweepRecord *sweep, ThresholdRule threshold_rule,
                                                const Row *study)
{
    g_autoptr(GArray) seeds = seed_set_new();
    g_autoptr(GPtrArray) imported_entries = sweep_record_list_imported_jobs(sweep);
    StringList models = nullptr, relations = nullptr, comparisons = nullptr;
    bool has_binary_relation = false;
    for (size_t i = 0, plan_size = sweep->plan->len; i < plan_size + imported_entries->len; i++) {
        const PlanEntry *entry = i < plan_size ? sweep->plan->pdata[i] : imported_entries->pdata[i - plan_size];
        seed_set_add_seed(seeds, entry->spec.seed);
        models = add_distinct(models, entry->spec.model);
        relations = add_test_sets(relations, &entry->spec);
        has_binary_relation |= !g_str_equal(entry->spec.relation, "all");
    }
    ComparisonList declared = sweep->metadata->comparisons;
    for (size_t i = 0; i < string_list_get_count(declared.system_a); i++)
        comparisons =
            add_distinct(comparisons, string_intern_printf("%s vs %s", declared.system_a[i], declared.system_b[i]));

    AnalysisRecord *analysis = analysis_record_new();
    analysis->seeds = seed_set_format_text(seeds);
    analysis->margin = row_find_double(study, "margin", 0);
    analysis->alpha = row_find_double(study, "alpha", 0);
    if (has_binary_relation)
        analysis->threshold = threshold_rule.kind == THRESHOLD_UNSET
                                  ? string_intern(describe_unset_threshold(sweep, models))
                                  : threshold_rule_format_text(threshold_rule);
    analysis->comparisons = join_sorted(comparisons);
    analysis->models = join_sorted(models);
    analysis->relations = join_sorted(relations);
    analysis->metric = sweep->metadata->metric;
    analysis->slices = join_sorted(sweep->metadata->slice_names);
    analysis->test_name = string_intern(row_find_string(study, "test", ""));
    analysis->correction_name = string_intern(row_find_string(study, "correction", ""));
    return analysis;
}

void analysis_history_record_verdicts(SweepRecord *sweep, ThresholdRule threshold_rule, const ArrayMap *tables)
{
    g_autoptr(Row) study = array_map_get_row(tables, PATH_SUMMARY "/study");
    if (!g_str_equal(row_find_string(study, "state", ""), "finished"))
        return;
    g_autoptr(AnalysisRecord) analysis = analysis_history_describe_sweep(sweep, threshold_rule, study);
    analysis_records_add(sweep->history, analysis);
}
