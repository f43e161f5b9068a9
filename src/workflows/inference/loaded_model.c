#include "workflows/inference/loaded_model.h"

#include <malloc.h>

#include "core/schema/hdf5_paths.h"
#include "models/training/model_inputs.h"

void loaded_model_free(LoadedModel *loaded)
{
    if (!loaded)
        return;
    job_free(loaded->job);
    job_spec_free(loaded->spec);
    array_map_free(loaded->weights);
    array_map_free(loaded->shared_data);
    g_free(loaded);
    malloc_trim(0); /* otherwise the fragmentation from aligned tables accumulates over the jobs of an ensemble */
}

/* The revision of the shared artifact is not checked: it affects only how the stored arrays were trained. */
static Status check_revisions(const ModelLoader *loader, const Model *model, Error *err)
{
    const SweepRecord *sweep = result_store_get_sweep(loader->store);
    ModelRevision revisions[MAX_REVISION_COUNT];
    size_t revision_count = model_list_revisions(model, false, revisions);
    for (const ModelRevision *revision = revisions; revision < revisions + revision_count; revision++) {
        const InputRecord *stored = input_records_find(sweep->inputs, INPUT_REVISION, revision->name);
        if (stored && content_id_to_hash(stored->hash) != (uint64_t)revision->number)
            return INPUT_ERROR(err,
                               "%s: the weights were trained with revision %" G_GUINT64_FORMAT
                               " of \"%s\", but this program has revision %d; use discosweep %s, or run the sweep "
                               "again with a new --out",
                               loader->path, content_id_to_hash(stored->hash), revision->name, revision->number,
                               sweep->metadata->version);
    }
    return STATUS_OK;
}

/* Links the stored arrays of each KIND_id of `spec` into `context`, except those of `artifact_id`. Some ids only
   identify content, and have no arrays. */
static Status link_inputs(ModelLoader *loader, const JobSpec *spec, ContentId artifact_id, InputContext *context,
                          Error *err)
{
    for (size_t i = 0; i < spec->fields->field_count; i++) {
        Field field = spec->fields->fields[i];
        if (!job_spec_is_input_id_field(field.name) || field.value.type != VALUE_STRING)
            continue;
        ContentId id = content_id_from_string(field.value.string);
        if (!content_id_is_empty(id) && !content_id_is_equal(id, artifact_id) &&
            result_store_has_shared(loader->store, id))
            TRY(model_loader_link_shared_arrays(loader, id, context, err));
    }
    return STATUS_OK;
}

/* Reads the shared artifact `id` of loaded->job, validates it, and adds it to the job. */
static Status load_artifact(ModelLoader *loader, ContentId id, LoadedModel *loaded, Error *err)
{
    const SharedArtifact *artifact = loaded->job->model->artifact;
    if (content_id_is_empty(id))
        return INPUT_ERROR(err, "%s: job %s has no %s_id; use the file that the run wrote", loader->path,
                           loaded->spec->id.text, artifact->name);
    g_autoptr(ArrayMap) arrays = array_map_new();
    TRY(result_store_read_shared_arrays(loader->store, id, arrays, err));
    const char *prefix = shared_array_get_path(id, "");
    if (artifact->validate && artifact->validate(loaded->job, arrays, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: /%s%s", loader->path, prefix, err->message);
    job_add_artifact(loaded->job, id, g_steal_pointer(&arrays));
    return STATUS_OK;
}

Status loaded_model_load(ModelLoader *loader, InputContext *context, const JobResult *result, LoadedModel **loaded,
                         Error *err)
{
    const Model *model;
    if (model_registry_resolve_model(loader->registry, result->spec.model, &model, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: job %s: %s", loader->path, result->spec.id.text, err->message);
    TRY(check_revisions(loader, model, err));
    g_autoptr(LoadedModel) new_model = g_new(LoadedModel, 1);
    *new_model =
        (LoadedModel){.spec = job_spec_copy(&result->spec), .shared_data = array_map_new(), .weights = array_map_new()};
    JobSpec *spec = new_model->spec;
    if (model_registry_validate_settings(loader->registry, model, spec, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: /" PATH_JOBS "/%s", loader->path, err->message);

    ContentId artifact_id = model->artifact ? job_spec_get_input_id(spec, model->artifact->name) : (ContentId){};
    TRY(link_inputs(loader, spec, artifact_id, context, err));
    TRY(model_restore_inputs(model, context, spec, err));
    array_map_link_prefix(new_model->shared_data, "", context->shared_data, "");

    new_model->job = job_new_for_prediction(spec, model, context->dataset, new_model->shared_data);
    new_model->job->results_path = loader->path;
    new_model->job->task_id = spec->id.text;
    if (model->artifact)
        TRY(load_artifact(loader, artifact_id, new_model, err));
    TRY(result_store_read_job_arrays(loader->store, spec->id, STRING_LIST(PATH_WEIGHTS, PATH_EXAMPLE_INDICES "/test"),
                                     new_model->weights, err));
    *loaded = g_steal_pointer(&new_model);
    return STATUS_OK;
}

Status loaded_model_predict(const LoadedModel *loaded, const ModelLoader *loader, float *probabilities, Error *err)
{
    const Model *model = loaded->job->model;
    if (!model->learner->predict)
        return INPUT_ERROR(err, "%s: the model %s cannot predict new pairs; select another with --model", loader->path,
                           model->name);
    Status status = model->learner->predict(loaded->job, loaded->weights, probabilities, err);
    if (status != STATUS_OK)
        error_add_prefix(err, "%s: /" PATH_RUNS "/%s/", loader->path, loaded->spec->id.text);
    return status;
}
