#include "engine/plan/job_identity.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/hash.h"
#include "core/schema/corpus_description.h"

static int compare_by_name(const void *a, const void *b)
{
    return strcmp(((const Field *)a)->name, ((const Field *)b)->name);
}

/* Sorts `fields` by name, and returns `hash` extended by "NAME=VALUE\0" for each. */
static uint64_t hash_fields(uint64_t hash, Row *fields)
{
    qsort(fields->fields, fields->field_count, sizeof(Field), compare_by_name);
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < fields->field_count; i++) {
        g_string_append_c(g_string_append(text, fields->fields[i].name), '=');
        value_append_text(text, fields->fields[i].value);
        g_string_append_c(text, '\0');
    }
    return hash_add_bytes(hash, text->str, text->len);
}

static bool is_identifying_field(const ModelRegistry *registry, const Model *model, Field field)
{
    const SettingDefinition *setting = model_registry_find_setting(registry, field.name);
    if (!setting)
        return strcmp(field.name, "id") != 0;
    if (!model_uses_setting(model, setting) || setting->is_file_label)
        return false;
    bool omits_default =
        setting->omit_default_from_id || string_list_contains(setting->omit_default_for_learners, model->learner->name);
    return !omits_default || value_compare(field.value, setting_get_default_value(setting)) != 0;
}

uint64_t job_identity_hash_configuration(const ModelRegistry *registry, const Configuration *configuration)
{
    g_autoptr(Row) all_fields = record_to_row(&JOB_SPEC_SCHEMA, configuration->spec), identity = row_new();
    for (size_t i = 0; i < all_fields->field_count; i++)
        if (!job_spec_is_corpus_field(configuration->spec, all_fields->fields[i].name) &&
            is_identifying_field(registry, configuration->model, all_fields->fields[i]))
            row_append_field(identity, all_fields->fields[i]);
    ModelRevision revisions[MAX_REVISION_COUNT];
    size_t revision_count = model_list_revisions(configuration->model, true, revisions);
    for (size_t i = 0; i < revision_count; i++)
        row_set_integer(identity, input_key_format_text((InputKey){INPUT_REVISION, revisions[i].name}),
                        revisions[i].number);
    return hash_fields(0, identity);
}

ContentId job_identity_compute_configuration_id(uint64_t configuration_hash, uint32_t fold_index)
{
    return content_id_from_hash(hash_add_bytes(configuration_hash, &fold_index, sizeof fold_index));
}

JobId job_identity_compute_job_id(ContentId configuration_id, int64_t seed)
{
    return job_id_from_hash(hash_add_bytes(content_id_to_hash(configuration_id), &seed, sizeof seed));
}

ContentId job_identity_compute_artifact_id(const Model *model, const JobSpec *spec)
{
    const SharedArtifact *artifact = model->artifact;
    g_autoptr(Row) key_fields = shared_artifact_get_key_fields(model, spec);
    return content_id_from_hash(hash_fields(hash_add_string((uint64_t)artifact->revision, artifact->name), key_fields));
}
