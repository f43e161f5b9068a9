#include "core/schema/imported_plan.h"

void imported_plan_set_jobs(SweepRecord *sweep, ModelDeclaration *declaration, GPtrArray *jobs, const char *source_path)
{
    const InputRecord *input = input_records_find(sweep->inputs, INPUT_PREDICTIONS, declaration->name);
    ContentId hash = content_id_from_hash(model_declaration_set_imported_jobs(declaration, jobs));
    input_records_put(sweep->inputs, INPUT_PREDICTIONS, declaration->name, hash,
                      source_path ? source_path
                      : input     ? input->path
                                  : "");
}

void imported_plan_update(SweepRecord *sweep)
{
    size_t placeholder_count = 0;
    for (size_t i = 0; i < sweep->plan->len; i++) {
        JobSpec *spec = &((PlanEntry *)sweep->plan->pdata[i])->spec;
        const ModelDeclaration *declaration = model_declarations_find(sweep->declarations, spec->model);
        if (declaration && declaration->is_imported)
            spec->model = string_intern(PLACEHOLDER_MODEL);
        placeholder_count += g_str_equal(spec->model, PLACEHOLDER_MODEL);
    }
    if (!placeholder_count)
        return;
    g_autoptr(GPtrArray) imported_entries = sweep_record_list_imported_jobs(sweep);
    for (guint i = sweep->plan->len; i-- > 0;)
        if (g_str_equal(((const PlanEntry *)sweep->plan->pdata[i])->spec.model, PLACEHOLDER_MODEL))
            g_ptr_array_remove_index(sweep->plan, i);
    StringList trained_corpora = sweep_record_list_training_corpora(sweep);
    for (size_t i = 0; i < imported_entries->len; i++)
        if (!string_list_contains(trained_corpora,
                                  job_spec_get_corpus(&((PlanEntry *)imported_entries->pdata[i])->spec)))
            g_ptr_array_add(sweep->plan, plan_entry_copy(imported_entries->pdata[i]));
}
