#include "models/training/model.h"

#include <string.h>

bool model_has_component(const Model *model, const char *component_name)
{
    for (size_t i = 0; i < model->component_count; i++)
        if (strcmp(model->components[i]->name, component_name) == 0)
            return true;
    return false;
}

bool model_has_one_more_component(const Model *model, const Model *other)
{
    for (size_t i = 0; i < other->component_count; i++)
        if (!model_has_component(model, other->components[i]->name))
            return false;
    return model->component_count == other->component_count + 1;
}

bool model_is_compared_with(const Model *model, const Model *other)
{
    return model->learner->is_compared_with ? model->learner->is_compared_with(model, other)
                                            : model_has_one_more_component(model, other);
}

ResourceEstimate model_estimate_resources(const Job *job)
{
    const Model *model = job->model;
    ResourceEstimate total = {.seconds = 1};
    if (model->learner->estimate_resources)
        total = model->learner->estimate_resources(job);
    for (size_t i = 0; i < model->component_count; i++) {
        const ModelComponent *component = model->components[i];
        if (!component->estimate_resources)
            continue;
        ResourceEstimate estimate = component->estimate_resources(component, job);
        total.seconds += estimate.seconds;
        total.weight_bytes += estimate.weight_bytes;
        total.memory_bytes += estimate.memory_bytes;
        total.artifact_bytes = MAX(total.artifact_bytes, estimate.artifact_bytes);
    }
    return total;
}

size_t model_list_revisions(const Model *model, bool includes_artifact, ModelRevision revisions[MAX_REVISION_COUNT])
{
    size_t revision_count = 0;
    revisions[revision_count++] = (ModelRevision){string_intern(model->learner->name), model->learner->revision};
    if (includes_artifact && model->artifact)
        revisions[revision_count++] = (ModelRevision){string_intern(model->artifact->name), model->artifact->revision};
    for (size_t i = 0; i < model->component_count; i++) {
        const ModelComponent *component = model->components[i];
        if (component == model->components[0]->companion)
            continue;
        /* A declared component has the revision of its template. The suffix is stored, and hashed into job ids. */
        const char *name =
            component->declaration ? declaration_kind_get_name(component->declaration->kind) : component->name;
        revisions[revision_count++] = (ModelRevision){string_intern_printf("%s part", name), component->revision};
    }
    return revision_count;
}

static bool is_key_field(const Model *model, const JobSpec *spec, Field field)
{
    if (ablation_is_full_input(field, model))
        return false;
    if (model->artifact->depends_on_all_but_seed)
        return strcmp(field.name, "seed") == 0 ? ablation_from_spec(spec, model).train_fraction > 0
                                               : strcmp(field.name, "id") != 0;
    /* An ablation is blank if a program of the sweep has taken its name. */
    return string_list_contains(model->artifact->key_fields, field.name) &&
           !(ablation_is_setting_of_model(field.name, model) && value_is_blank(field.value));
}

Row *shared_artifact_get_key_fields(const Model *model, const JobSpec *spec)
{
    g_autoptr(Row) all_fields = record_to_row(&JOB_SPEC_SCHEMA, spec);
    Row *key_fields = row_new();
    for (size_t i = 0; i < all_fields->field_count; i++)
        if (is_key_field(model, spec, all_fields->fields[i]))
            row_append_field(key_fields, all_fields->fields[i]);
    return key_fields;
}

JobSpec *shared_artifact_create_spec(const Model *model, const JobSpec *spec)
{
    g_autoptr(Row) key_fields = shared_artifact_get_key_fields(model, spec);
    g_autoptr(JobSpec) empty_spec = job_spec_new();
    g_autoptr(Row) fields = record_to_row(&JOB_SPEC_SCHEMA, empty_spec);
    row_set_fields(fields, key_fields);
    JobSpec *key_spec;
    Error err;
    if (record_from_row(&JOB_SPEC_SCHEMA, fields, &key_spec, &err) != STATUS_OK)
        g_error("invalid key field of the artifact \"%s\": %s", model->artifact->name, err.message);
    return key_spec;
}
