/* The methods paragraph, written for inclusion in a paper. Each function appends sentences that start with a space,
   except the first. */
#include <inttypes.h>

#include "results/report/sections/citations.h"
#include "results/report/sections/report_context.h"

static void append_task(GString *text, const ReportContext *context)
{
    g_string_append_printf(text, "We classified %s", context->task_description);
    const char *conventions = context->sweep->metadata->conventions;
    if (*conventions)
        g_string_append_printf(text, " (%s)", conventions);
    g_string_append_printf(text, " and report test %s.", context->metric_name);
    if (rows_find_row(context->test_sets, "relation", "all"))
        g_string_append(text, " A prediction is correct if it matches any of a pair's senses.");
}

/* `group` are the test sets with the same folds and size. They are named unless they are all the test sets. */
static void append_test_set(GString *text, const ReportContext *context, const Rows *group)
{
    const Row *test_set = rows_get_row(group, 0);
    int64_t fold_count = row_get_integer(test_set, "folds"), document_count = row_get_integer(test_set, "documents");
    bool is_named = group->len < context->test_sets->len;
    for (size_t i = 0; is_named && i < group->len; i++)
        g_string_append_printf(text, "%s%s%s", i ? section_get_list_separator(i, group->len) : " For ",
                               row_get_string(rows_get_row(group, i), "test_set"), i + 1 == group->len ? "," : "");
    if (fold_count)
        g_string_append_printf(text,
                               " %s used %" PRId64 "-fold cross-validation (fold seed %" PRId64 "), with a dev split "
                               "inside each fold, and pooled each seed's held-out predictions on all",
                               is_named ? "we" : "We", fold_count, row_get_integer(test_set, "fold_seed"));
    else
        g_string_append_printf(text, " %s test split has", is_named ? "the" : "The");
    g_string_append_printf(text, " %" PRId64 " pairs", row_get_integer(test_set, "pairs"));
    if (document_count)
        g_string_append_printf(text, " from %" PRId64 " documents%s", document_count,
                               fold_count ? "; no document was split across folds" : "");
    g_string_append_c(text, '.');
}

static void append_test_sets(GString *text, const ReportContext *context)
{
    g_autoptr(GPtrArray) rows = rows_new();
    for (size_t i = 0; i < context->test_sets->len; i++) { /* rows are grouped only by strings */
        Row *row = rows_add_row(rows);
        row_set_fields(row, rows_get_row(context->test_sets, i));
        row_set_string(row, "design",
                       string_intern_printf("%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
                                            row_get_integer(row, "folds"), row_get_integer(row, "fold_seed"),
                                            row_get_integer(row, "pairs"), row_get_integer(row, "documents")));
    }
    g_autoptr(GPtrArray) groups = rows_group_by_columns(rows, STRING_LIST("design"));
    for (size_t i = 0; i < groups->len; i++)
        append_test_set(text, context, groups->pdata[i]);
}

/* Lists those of `systems` whose seeds are not `usual_seeds`. */
static void append_seed_exceptions(GString *text, const ReportContext *context, const Rows *systems,
                                   const char *usual_seeds)
{
    g_autoptr(GPtrArray) exceptions = rows_select_rows(systems, "seed_list", usual_seeds, false);
    g_autoptr(GPtrArray) groups = rows_group_by_columns(exceptions, STRING_LIST("system", "seed_list"));
    for (size_t group_index = 0; group_index < groups->len; group_index++) {
        const Rows *group = groups->pdata[group_index];
        g_string_append_printf(text, "%s%s",
                               group_index ? section_get_list_separator(group_index, groups->len) : ", except ",
                               section_get_group_string(group, "system"));
        for (size_t i = 0; group->len < context->test_sets->len && i < group->len; i++)
            g_string_append_printf(text, "%s%s", i ? "/" : " on ", row_get_string(rows_get_row(group, i), "test_set"));
        const char *seeds = section_get_group_string(group, "seed_list");
        g_string_append_printf(text, " (%s)", *seeds ? seeds : "none");
    }
}

/* `systems` are those that are not deterministic. */
static void append_seeds(GString *text, const ReportContext *context, const Rows *systems)
{
    g_autoptr(GPtrArray) systems_with_seeds = rows_select_rows(systems, "seed_list", "", false);
    g_autoptr(GPtrArray) groups = rows_group_by_columns(systems_with_seeds, STRING_LIST("seed_list"));
    const Rows *largest_group = nullptr;
    for (size_t i = 0; i < groups->len; i++)
        if (!largest_group || ((const Rows *)groups->pdata[i])->len > largest_group->len)
            largest_group = groups->pdata[i];
    if (!largest_group)
        return;
    size_t seed_count = (size_t)row_get_integer(rows_get_row(largest_group, 0), "seeds");
    const char *usual_seeds = section_get_group_string(largest_group, "seed_list");
    g_string_append_printf(text, " Each %smodel was run with %zu seed%s (%s)",
                           systems->len < context->systems->len ? "other " : "", seed_count,
                           string_get_plural_suffix(seed_count), usual_seeds);
    append_seed_exceptions(text, context, systems, usual_seeds);
    g_string_append_c(text, '.');
    int64_t max_seed_count = context->sweep->metadata->max_seed_count;
    if (max_seed_count)
        g_string_append_printf(text,
                               " On each test set, seeds were added ten at a time until they accounted for at most a "
                               "quarter of the variance of each comparison, or numbered %" PRId64
                               "; this stopping rule does not use the differences.",
                               max_seed_count);
}

static void append_runs(GString *text, const ReportContext *context)
{
    g_autoptr(GPtrArray) seeded_systems = g_ptr_array_new();
    StringList deterministic_names = nullptr;
    for (size_t i = 0; i < context->systems->len; i++) {
        Row *system = rows_get_row(context->systems, i);
        if (!row_get_integer(system, "deterministic") || !row_get_integer(system, "seeds"))
            g_ptr_array_add(seeded_systems, system);
        else if (!string_list_contains(deterministic_names, row_get_string(system, "model")))
            deterministic_names = string_list_append(deterministic_names, row_get_string(system, "model"));
    }
    for (StringList name = deterministic_names; name && *name; name++)
        g_string_append_printf(text, " The model %s is deterministic and was run once.",
                               display_names_get_text(context->display_names, *name));
    append_seeds(text, context, seeded_systems);
}

static void append_model_selection(GString *text, const ReportContext *context)
{
    int64_t max_candidate_count = 0;
    for (size_t i = 0; i < context->systems->len; i++)
        max_candidate_count = MAX(max_candidate_count, row_get_integer(rows_get_row(context->systems, i), "tried"));
    if (max_candidate_count > 1)
        g_string_append_printf(
            text, " Each model's configuration was selected from up to %" PRId64 " candidates by mean dev %s%s.",
            max_candidate_count, context->score_name, context->has_folds ? ", separately in each fold" : "");
    const char *search_description = context->sweep->metadata->search_description;
    if (*search_description)
        g_string_append_printf(text, " %s%s", search_description, g_str_has_suffix(search_description, ".") ? "" : ".");
}

static void append_threshold(GString *text, const ReportContext *context)
{
    StringList label_models = nullptr;
    bool has_probabilities = false;
    for (size_t i = 0; i < context->systems->len; i++) {
        const Row *system = rows_get_row(context->systems, i);
        const char *name = display_names_get_text(context->display_names, row_get_string(system, "model"));
        if (!row_find_integer(system, "predicts_labels", 0))
            has_probabilities = true;
        else if (!string_list_contains(label_models, name))
            label_models = string_list_append(label_models, name);
    }
    if (!has_probabilities)
        return;
    ThresholdRule rule = context->sweep->metadata->threshold_rule;
    if (rule.kind == THRESHOLD_FIXED)
        g_string_append_printf(text, " Probabilities were thresholded at %s.", threshold_rule_format_text(rule));
    else
        g_string_append(text, " Each run was thresholded at the value that maximised its dev F1.");
    if (label_models)
        g_string_append_printf(text, " The predictions of %s are labels, and were not thresholded.",
                               string_list_join(label_models, ", "));
}

static void append_slice_tests(GString *text, StringList slice_names)
{
    section_append_list(g_string_append(text, " The test pairs were sliced by "), slice_names);
    g_string_append(text, ". We applied the two-way test within each slice of at least 10 documents, and to the "
                          "slice's contrast with the other pairs; each kind of test is one family.");
}

static void append_tests(GString *text, const ReportContext *context)
{
    const Row *study = context->study;
    double alpha = row_get_double(study, "alpha"), margin = row_get_double(study, "margin");
    g_string_append_printf(text, " Differences were tested at the %g%% significance level with %s%s", 100 * alpha,
                           row_get_string(study, "test_title"), citations_format_method(row_get_string(study, "test")));
    if (context->primary_method.is_two_way)
        g_string_append_printf(
            text,
            ", a two-sided t-test whose variance is that of the mean over seeds plus %sa jackknife "
            "estimate over documents%s, with their interaction counted once",
            context->has_folds && !context->has_fixed_split ? "twice (as folds share training data) " : "",
            context->has_folds && context->has_fixed_split ? " (doubled with folds, which share training data)" : "");
    g_string_append_c(text, '.');
    if (context->primary_method.has_p_value)
        g_string_append_printf(text, " We applied %s%s to each family of comparisons; intervals are unadjusted.",
                               row_get_string(study, "correction_title"),
                               citations_format_method(row_get_string(study, "correction")));
    if (context->pooled_tests->len)
        g_string_append_printf(text,
                               " We also applied the two-way test to each difference's unweighted mean over the "
                               "corpora, at their common seeds; its verdict applies to these corpora only. "
                               "Replications are the corpora with a significant difference under Holm's correction%s.",
                               citations_format_method("replication"));
    if (context->slice_tests->len)
        append_slice_tests(text, context->sweep->metadata->slice_names);
    if (rows_find_row(context->primary_tests, "b", "chance"))
        g_string_append(text, " Chance is the expected score of a random classifier that predicts each class at the "
                              "same rate as the run it is compared with.");
    if (margin > 0)
        g_string_append_printf(
            text,
            " Two models are considered equivalent if two one-sided tests, with the same correction, "
            "reject a difference of ±%g points.",
            100 * margin);
    section_append_analysis_changes(text, context);
    if (row_get_integer(study, "amended") || rows_find_row(context->primary_tests, "family", "exploratory"))
        g_string_append(text, " This analysis was specified after the runs (post hoc).");
}

/* Returns whether `input` is data, and is not the predictions of a model that the report leaves out. */
static bool is_cited(const ReportContext *context, const InputRecord *input)
{
    if (*input->corpus && !rows_find_row(context->test_sets, "test_corpus",
                                         display_names_get_text(context->display_names, input->corpus)))
        return false;
    if (input->key.kind == INPUT_PREDICTIONS)
        return rows_find_row(context->systems, "model", input->key.name) != nullptr;
    return input->key.kind != INPUT_REVISION;
}

static void append_provenance(GString *text, const ReportContext *context)
{
    const SweepRecord *sweep = context->sweep;
    g_string_append_printf(text, " We used discosweep %s", sweep->metadata->version);
    g_autoptr(GPtrArray) data_inputs = g_ptr_array_new();
    for (size_t i = 0; i < sweep->inputs->len; i++)
        if (is_cited(context, sweep->inputs->pdata[i]))
            g_ptr_array_add(data_inputs, sweep->inputs->pdata[i]);
    for (size_t i = 0; i < data_inputs->len; i++) {
        const InputRecord *input = data_inputs->pdata[i];
        g_string_append_printf(
            text, "%s%s%s%s %s",
            i ? section_get_list_separator(i, data_inputs->len) : "; the XXH3 hashes of the inputs are ", input->corpus,
            *input->corpus ? "/" : "", input_key_format_text(input->key), input->hash.text);
    }
    g_string_append_c(text, '.');
}

void section_add_methods(Report *report, const ReportContext *context, bool should_add_references)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    append_task(text, context);
    section_append_corpora(text, context);
    append_test_sets(text, context);
    section_append_models(text, context);
    append_runs(text, context);
    section_append_search_space(text, context);
    append_model_selection(text, context);
    section_append_selected_settings(text, context);
    if (context->has_binary_relation)
        append_threshold(text, context);
    if (context->primary_tests->len)
        append_tests(text, context);
    const char *exclusions = section_describe_excluded_jobs(context);
    g_string_append_printf(text, "%s%s", *exclusions ? " " : "", exclusions);
    append_provenance(text, context);
    report_paragraphs_add_text(report_add_paragraphs(report, "methods", "Methods"), "%s", text->str);
    if (should_add_references)
        section_add_references(report, text->str);
}
