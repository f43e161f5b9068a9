#include "workflows/importer/declared_comparisons.h"

#include <string.h>

#include "results/evaluation/model_filter.h"

/* `system` is one side of a comparison, and `entries` are PlanEntry. */
static bool is_planned(const char *system, const GPtrArray *entries, ModelRegistry *registry)
{
    g_autofree char *name = g_strstrip(g_strndup(system, strcspn(system, ":")));
    const Model *model;
    Error ignored_error;
    if (model_registry_resolve_model(registry, name, &model, &ignored_error) != STATUS_OK)
        return g_ascii_strcasecmp(name, CHANCE_NAME) == 0;
    for (size_t i = 0; i < entries->len; i++)
        if (g_str_equal(((const PlanEntry *)entries->pdata[i])->spec.model, model->name))
            return true;
    return false;
}

StringList declared_comparisons_remove_unplanned(SweepRecord *sweep, const ModelRegistry *builtin_registry)
{
    g_autoptr(ModelRegistry) registry = model_registry_new_from_declarations(builtin_registry, sweep->declarations);
    g_autoptr(GPtrArray) imported_entries = sweep_record_list_imported_jobs(sweep), entries = g_ptr_array_new();
    g_ptr_array_extend(entries, sweep->plan, nullptr, nullptr);
    g_ptr_array_extend(entries, imported_entries, nullptr, nullptr);
    StringList removed = string_list_intern(nullptr);
    ComparisonList declared = sweep->metadata->comparisons, kept = {removed, removed};
    for (size_t i = 0; i < string_list_get_count(declared.system_a); i++) {
        const char *a = declared.system_a[i], *b = declared.system_b[i];
        if (is_planned(a, entries, registry) && is_planned(b, entries, registry))
            kept = (ComparisonList){string_list_append(kept.system_a, a), string_list_append(kept.system_b, b)};
        else
            removed = string_list_append(removed, string_intern_printf("%s vs %s", a, b));
    }
    sweep->metadata->comparisons = kept;
    return removed;
}
