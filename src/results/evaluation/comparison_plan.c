#include "results/evaluation/comparison_plan.h"

#include "core/base/hash.h"
#include "results/evaluation/model_filter.h"
#include "results/evaluation/setting_values.h"

typedef struct ComparisonPlanBuilder {
    const EvaluationInput *input;
    const RunIndex *index;
    ComparisonPlan *plan;
    GHashTable *selections_by_hash; /* by the hash of the group and the name */
    GHashTable *comparison_numbers; /* the index plus 1, by hash_comparison */
    bool is_adding_request;         /* the declared families are complete */
    size_t match_count;             /* comparisons that were added or were already present */
} ComparisonPlanBuilder;

/* Returns nullptr if no configuration of `system` has `required_settings`. */
static const ModelSelection *find_or_add_selection(ComparisonPlanBuilder *builder, const System *system,
                                                   const Row *required_settings)
{
    g_autoptr(ModelSelection) selection = nullptr;
    if (required_settings && required_settings->field_count) {
        selection = model_selection_new(system, system->configurations, required_settings);
        if (!selection)
            return nullptr;
    }
    void *key = (void *)hash_add_string((uintptr_t)system->group, selection ? selection->name : system->name);
    const ModelSelection *existing = g_hash_table_lookup(builder->selections_by_hash, key);
    if (existing)
        return existing;
    if (!selection)
        selection = model_selection_new(system, system->configurations, nullptr);
    g_ptr_array_add(builder->plan->selections, selection);
    g_hash_table_insert(builder->selections_by_hash, key, selection);
    return g_steal_pointer(&selection);
}

/* Independent of the order of the two systems. */
static uint64_t hash_comparison(const Comparison *comparison)
{
    uintptr_t a = (uintptr_t)comparison->a, b = (uintptr_t)comparison->b;
    uintptr_t addresses[] = {MIN(a, b), MAX(a, b)};
    return hash_add_bytes(comparison->scored_class, addresses, sizeof addresses);
}

/* A request for a declared comparison replaces it, so that the systems are reported in the requested order. */
static void add_comparison(ComparisonPlanBuilder *builder, Comparison comparison)
{
    GArray *comparisons = builder->plan->comparisons;
    void *key = (void *)hash_comparison(&comparison);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(builder->comparison_numbers, key));
    comparison.is_reported = builder->is_adding_request;
    comparison.is_exploratory = builder->is_adding_request && !number;
    if (!number) {
        g_array_append_val(comparisons, comparison);
        g_hash_table_insert(builder->comparison_numbers, key, GSIZE_TO_POINTER(comparisons->len));
    } else if (builder->is_adding_request && !g_array_index(comparisons, Comparison, number - 1).is_reported) {
        g_array_index(comparisons, Comparison, number - 1) = comparison;
    }
    builder->match_count++;
}

static void add_system_pair(ComparisonPlanBuilder *builder, const ModelSelection *a, const ModelSelection *b)
{
    add_comparison(builder, (Comparison){a, b, ALL_CLASSES, .family = FAMILY_MODELS});
    const ClassificationTask *task = &a->system->group->test_set.task;
    for (size_t class_index = 0; !task->is_binary && class_index < task->class_count; class_index++)
        if (classification_task_is_class_scored(task, class_index))
            add_comparison(builder, (Comparison){a, b, class_index, .family = FAMILY_CLASSES});
}

/* Returns whether `other` matches the value of `system` on the `by` axis or ablation `field`. A model that does not use
   a setting matches any value, except that it has the full input. An ablation that only `filter` specifies is compared
   with the full input of the same model. */
static bool is_matching_value(Field field, const System *system, const ModelFilter *filter, const System *other,
                              const ModelFilter *other_filter)
{
    bool is_specified = row_find_value(filter->settings, field.name);
    bool is_other_specified = row_find_value(other_filter->settings, field.name);
    bool is_ablated = string_list_contains(system->ablation_names, field.name);
    const Value *other_value = row_find_value(other->fixed_settings, field.name);
    if (is_specified && is_other_specified)
        return true;
    if (!other_value)
        return !is_ablated || is_specified;
    bool is_other_ablated = string_list_contains(other->ablation_names, field.name);
    if (g_str_equal(system->model_name, other->model_name) &&
        ((is_specified && is_ablated) || (is_other_specified && is_other_ablated)))
        return is_ablated != is_other_ablated;
    return setting_values_are_equal(field.value, *other_value);
}

static bool are_comparable(const System *a, const ModelFilter *a_filter, const System *b, const ModelFilter *b_filter)
{
    for (size_t i = 0; i < a->fixed_settings->field_count; i++)
        if (!is_matching_value(a->fixed_settings->fields[i], a, a_filter, b, b_filter))
            return false;
    for (size_t i = 0; i < b->fixed_settings->field_count; i++)
        if (!is_matching_value(b->fixed_settings->fields[i], b, b_filter, a, a_filter))
            return false;
    return true;
}

/* Returns whether `other` is `system` with none, some or all of its ablations reverted. */
static bool is_less_ablated(const System *other, const System *system)
{
    if (!g_str_equal(other->model_name, system->model_name))
        return false;
    for (size_t i = 0; i < system->fixed_settings->field_count; i++) {
        Field field = system->fixed_settings->fields[i];
        bool is_reverted = string_list_contains(system->ablation_names, field.name) &&
                           !string_list_contains(other->ablation_names, field.name);
        if (!is_reverted && !setting_values_are_equal(field.value, row_get_value(other->fixed_settings, field.name)))
            return false;
    }
    return true;
}

/* Compares `system` with its model on the full input, or on the nearest to that which the sweep has. */
static void add_ablation_pair(ComparisonPlanBuilder *builder, const System *system)
{
    const System *baseline = system;
    for (size_t i = 0; system->ablation_names && i < system->group->systems->len; i++) {
        const System *other = system->group->systems->pdata[i];
        if (string_list_get_count(other->ablation_names) < string_list_get_count(baseline->ablation_names) &&
            is_less_ablated(other, system))
            baseline = other;
    }
    if (baseline != system)
        add_system_pair(builder, find_or_add_selection(builder, system, nullptr),
                        find_or_add_selection(builder, baseline, nullptr));
}

static bool has_filter_model(const System *system, const ModelFilter *filter)
{
    return filter->model_name && g_str_equal(system->model_name, filter->model_name);
}

/* Adds every pair of systems that the filters match. A filter without a model is the random baseline. */
static void add_matching_pairs(ComparisonPlanBuilder *builder, const ModelFilter *a_filter, const ModelFilter *b_filter)
{
    for (size_t i = 0; i < builder->index->systems->len; i++) {
        const System *a_system = builder->index->systems->pdata[i];
        if (!has_filter_model(a_system, a_filter))
            continue;
        const ModelSelection *a = find_or_add_selection(builder, a_system, a_filter->settings);
        if (!a)
            continue;
        if (!b_filter->model_name)
            add_comparison(builder, (Comparison){a, nullptr, ALL_CLASSES, .family = FAMILY_CHANCE});
        for (size_t j = 0; j < a_system->group->systems->len; j++) {
            const System *b_system = a_system->group->systems->pdata[j];
            if (!has_filter_model(b_system, b_filter) || !are_comparable(a_system, a_filter, b_system, b_filter))
                continue;
            const ModelSelection *b = find_or_add_selection(builder, b_system, b_filter->settings);
            if (b && b != a)
                add_system_pair(builder, a, b);
        }
    }
}

static Status add_named_pair(ComparisonPlanBuilder *builder, const char *a_text, const char *b_text, Error *err)
{
    g_auto(ModelFilter) a = {}, b = {};
    TRY(model_filter_parse_compared_system(builder->input, a_text, &a, err));
    TRY(model_filter_parse_compared_system(builder->input, b_text, &b, err));
    builder->match_count = 0;
    if (a.model_name)
        add_matching_pairs(builder, &a, &b);
    else
        add_matching_pairs(builder, &b, &a); /* the random baseline is always system B */
    if (!builder->match_count)
        return INPUT_ERROR(err,
                           "cannot compare \"%s\" with \"%s\": specify two different systems that the sweep tests on "
                           "the same pairs",
                           a_text, b_text);
    return STATUS_OK;
}

/* Returns whether `baseline` has the `by` settings of `system`, apart from those that `filter` specifies. Its other
   ablations must have the full input if `requires_full_input`, and otherwise equal those of `system`. */
static bool is_matching_baseline(const System *baseline, const ModelFilter *filter, const System *system,
                                 bool requires_full_input)
{
    for (size_t i = 0; i < baseline->fixed_settings->field_count; i++) {
        Field field = baseline->fixed_settings->fields[i];
        const Value *value = row_find_value(system->fixed_settings, field.name);
        if (row_find_value(filter->settings, field.name))
            continue;
        if (requires_full_input && string_list_contains(baseline->ablation_names, field.name))
            return false;
        if (value && !setting_values_are_equal(field.value, *value) &&
            !(requires_full_input && string_list_contains(system->ablation_names, field.name)))
            return false;
    }
    return has_filter_model(baseline, filter);
}

/* Compares `a` with each matching system of its group, and returns whether there is one, which may be `a` itself. */
static bool add_baseline_pairs(ComparisonPlanBuilder *builder, const ModelSelection *a, const ModelFilter *filter,
                               bool requires_full_input)
{
    const GPtrArray *systems = a->system->group->systems;
    bool has_match = false;
    for (size_t i = 0; i < systems->len; i++) {
        if (!is_matching_baseline(systems->pdata[i], filter, a->system, requires_full_input))
            continue;
        const ModelSelection *b = find_or_add_selection(builder, systems->pdata[i], filter->settings);
        has_match |= b != nullptr;
        if (b && b != a)
            add_comparison(builder,
                           (Comparison){a, b, ALL_CLASSES, .family = FAMILY_MODELS, .is_against_baseline = true});
    }
    return has_match;
}

static Status add_baseline(ComparisonPlanBuilder *builder, const char *text, Error *err)
{
    g_auto(ModelFilter) filter = {};
    TRY(model_filter_parse_compared_system(builder->input, text, &filter, err));
    builder->match_count = 0;
    for (size_t i = 0; i < builder->index->systems->len; i++) {
        const ModelSelection *a = find_or_add_selection(builder, builder->index->systems->pdata[i], nullptr);
        if (!filter.model_name)
            add_comparison(builder,
                           (Comparison){a, nullptr, ALL_CLASSES, .family = FAMILY_CHANCE, .is_against_baseline = true});
        else if (!add_baseline_pairs(builder, a, &filter, true))
            add_baseline_pairs(builder, a, &filter, false);
    }
    if (!builder->match_count)
        return INPUT_ERROR(
            err, "--baseline: no other system is tested on the same pairs as \"%s\"; specify another model, or chance",
            text);
    return STATUS_OK;
}

static Status add_declared_families(ComparisonPlanBuilder *builder, Error *err)
{
    ComparisonList declared = builder->input->metadata->comparisons;
    size_t declared_count = string_list_get_count(declared.system_a);
    for (size_t i = 0; i < declared_count; i++)
        TRY(add_named_pair(builder, declared.system_a[i], declared.system_b[i], err));

    const GArray *models = builder->input->models;
    for (size_t i = 0; !declared_count && i < models->len; i++) {
        const PlannedModel *model = &g_array_index(models, PlannedModel, i);
        for (StringList baseline = model->baseline_names; baseline && *baseline; baseline++)
            add_matching_pairs(builder, &(ModelFilter){.model_name = model->name},
                               &(ModelFilter){.model_name = *baseline});
    }
    for (size_t i = 0; !declared_count && i < builder->index->systems->len; i++)
        add_ablation_pair(builder, builder->index->systems->pdata[i]);
    for (size_t i = 0; i < models->len; i++)
        add_matching_pairs(builder, &(ModelFilter){.model_name = g_array_index(models, PlannedModel, i).name},
                           &(ModelFilter){});
    return STATUS_OK;
}

Status comparison_plan_new(const EvaluationInput *input, const RunIndex *index, const char *const requested_systems[2],
                           ComparisonPlan **plan, Error *err)
{
    g_autoptr(ComparisonPlan) new_plan = g_new(ComparisonPlan, 1);
    *new_plan = (ComparisonPlan){g_ptr_array_new_with_free_func((GDestroyNotify)model_selection_free),
                                 g_array_new(false, false, sizeof(Comparison))};
    g_autoptr(GHashTable) selections_by_hash = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) comparison_numbers = g_hash_table_new(nullptr, nullptr);
    ComparisonPlanBuilder builder = {input, index, new_plan, selections_by_hash,
                                     .comparison_numbers = comparison_numbers};
    for (size_t i = 0; i < index->systems->len; i++)
        find_or_add_selection(&builder, index->systems->pdata[i], nullptr);
    TRY(add_declared_families(&builder, err));
    builder.is_adding_request = true;
    if (requested_systems[0] && requested_systems[1]) {
        TRY(add_named_pair(&builder, requested_systems[0], requested_systems[1], err));
    } else {
        if (requested_systems[1])
            TRY(add_baseline(&builder, requested_systems[1], err));
        for (size_t i = 0; i < new_plan->comparisons->len; i++)
            g_array_index(new_plan->comparisons, Comparison, i).is_reported = true;
    }
    *plan = g_steal_pointer(&new_plan);
    return STATUS_OK;
}

void comparison_plan_free(ComparisonPlan *plan)
{
    if (!plan)
        return;
    g_ptr_array_unref(plan->selections);
    g_array_unref(plan->comparisons);
    g_free(plan);
}

size_t comparison_plan_get_family_size(const ComparisonPlan *plan, ComparisonFamily family, bool include_exploratory)
{
    size_t size = 0;
    for (size_t i = 0; i < plan->comparisons->len; i++)
        size += comparison_is_in_family(&g_array_index(plan->comparisons, Comparison, i), family, include_exploratory);
    return size;
}
