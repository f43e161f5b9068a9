#include "workflows/explain/explanation.h"

#include "core/schema/hdf5_paths.h"
#include "models/english/model/frame_component.h"

constexpr double MAX_TOP = 10'000;

/* The explanations show the frames of both arguments, which such a job does not read. */
static bool has_ablated_pairs(const JobResult *job)
{
    return *ablation_format_input_name(ablation_from_spec(&job->spec, nullptr));
}

static const JobResult *find_frame_job(const ResultStore *store)
{
    const GPtrArray *jobs = result_store_get_jobs(store);
    for (size_t i = 0; i < jobs->len; i++) {
        const JobResult *job = jobs->pdata[i];
        if (!content_id_is_empty(job_spec_get_input_id(&job->spec, "framenet")) && !has_ablated_pairs(job))
            return job;
    }
    return nullptr;
}

/* Links the stored arrays of FrameNet into `context`. */
static Status link_framenet_arrays(const Explanation *explanation, InputContext *context, Error *err)
{
    ContentId id = job_spec_get_input_id(&explanation->frame_job->spec, "framenet");
    return model_loader_link_shared_arrays(explanation->loader, id, context, err);
}

Status explanation_open(const char *results_path, const ModelRegistry *registry, const DiscosweepExplain *options,
                        const char *title, Explanation **explanation, Error *err)
{
    g_autoptr(Explanation) result = g_new0(Explanation, 1);
    result->options = *options;
    result->report = report_new("%s", title);
    bool is_for_new_pair = options->pair.arg1;
    TRY(model_loader_open(results_path, registry, &options->choice, is_for_new_pair, &result->loader, err));
    result->frame_job = find_frame_job(result->loader->store);
    if (!result->frame_job)
        return INPUT_ERROR(err,
                           "%s: no model has the component frame on both arguments without context, which explain "
                           "requires; add frame or word+frame to the sweep",
                           result->loader->path);
    g_autoptr(InputContext) context = model_loader_create_context(result->loader, nullptr);
    TRY(link_framenet_arrays(result, context, err));
    TRY(frame_component_load_framenet(context, &result->frame_job->spec, &result->framenet, err));
    *explanation = g_steal_pointer(&result);
    return STATUS_OK;
}

void explanation_free(Explanation *explanation)
{
    if (!explanation)
        return;
    report_free(explanation->report);
    input_context_free(explanation->context);
    corpus_free(explanation->corpus);
    framenet_free(explanation->framenet);
    model_loader_free(explanation->loader);
    g_free(explanation);
}

/* Adds the frames of the corpus of `context` to its shared data, tagging the corpus if necessary. */
static Status restore_frames(const Explanation *explanation, InputContext *context, Error *err)
{
    TRY(link_framenet_arrays(explanation, context, err));
    return frame_component.restore(&frame_component, context, &explanation->frame_job->spec, err);
}

Status explanation_load_training_corpus(Explanation *explanation, Error *err)
{
    if (explanation->corpus)
        return STATUS_OK;
    const JobSpec *spec = &explanation->frame_job->spec;
    ContentId stored_frames_id = job_spec_get_input_id(spec, "frames");
    if (content_id_is_empty(stored_frames_id))
        return INPUT_ERROR(err, "%s: job %s has no frames_id; use the file that the run wrote",
                           explanation->loader->path, spec->id.text);
    g_autoptr(Corpus) corpus = nullptr;
    TRY(model_loader_read_training_corpus(explanation->loader, &corpus, err));
    g_autoptr(InputContext) context = model_loader_create_context(explanation->loader, corpus);
    TRY(restore_frames(explanation, context, err));
    ContentId frames_id = frame_component_compute_frames_id(context->shared_data);
    if (!content_id_is_equal(frames_id, stored_frames_id))
        return INPUT_ERROR(
            err, "%s: the frames have changed since the training run; specify the original with --pairs or --frames",
            corpus->path);
    explanation->corpus = g_steal_pointer(&corpus);
    explanation->context = g_steal_pointer(&context);
    return STATUS_OK;
}

Status explanation_load_input_pair(Explanation *explanation, const Pair *pair, Error *err)
{
    CorpusSource source = {.input_pairs = pair, .input_pair_count = 1};
    TRY(model_loader_read_pairs(explanation->loader, source, &explanation->corpus, err));
    TRY(model_loader_tokenise_pairs(explanation->loader, explanation->corpus, err));
    explanation->context = model_loader_create_context(explanation->loader, explanation->corpus);
    return restore_frames(explanation, explanation->context, err);
}

Status explanation_select_ensembles(Explanation *explanation, const DiscosweepChoice *choice, GPtrArray **ensembles,
                                    Error *err)
{
    TRY(ensembles_select(explanation->loader, choice, frame_component.name, ensembles, err));
    for (size_t i = 0; i < (*ensembles)->len; i++) {
        const GPtrArray *jobs = ((const Ensemble *)(*ensembles)->pdata[i])->jobs;
        for (size_t k = 0; k < jobs->len; k++)
            if (has_ablated_pairs(jobs->pdata[k]))
                return INPUT_ERROR(err, "%s: explain requires a model with arguments=both and context=none; select one",
                                   explanation->loader->path);
    }
    return STATUS_OK;
}

Status explanation_locate_job_error(const Explanation *explanation, const LoadedModel *model, Status status, Error *err)
{
    if (status != STATUS_OK)
        error_add_prefix(err, "%s: /" PATH_RUNS "/%s/", explanation->loader->path, model->spec->id.text);
    return status;
}

Status explanation_load_frame_encoder(const Explanation *explanation, const LoadedModel *model, Encoder **encoder,
                                      Error *err)
{
    Encoder *result = frame_component.create_encoder(&frame_component, model->job);
    Status status = result->load_weights(result, model->weights, err);
    if (status == STATUS_OK)
        *encoder = result;
    else
        result->free(result);
    return explanation_locate_job_error(explanation, model, status, err);
}

Status explanation_parse_top(const Explanation *explanation, size_t min, size_t *top, Error *err)
{
    if (!explanation->options.top)
        return STATUS_OK;
    SettingDefinition definition = {.name = "--top", .type = SETTING_INTEGER, .min = (double)min, .max = MAX_TOP};
    Value value;
    TRY(setting_parse_value(&definition, explanation->options.top, &value, err));
    *top = (size_t)value.integer;
    return STATUS_OK;
}

Status explanation_parse_name(StringList names, const char *noun, const char *input, uint32_t *index, Error *err)
{
    for (*index = 0; names[*index]; ++*index)
        if (g_ascii_strcasecmp(names[*index], input) == 0)
            return STATUS_OK;
    return INPUT_ERROR(err, "unknown %s \"%s\"; did you mean \"%s\"?", noun, input, string_find_nearest(input, names));
}

void explanation_add_interval_columns(ReportTable *table, const char *key, const char *heading, CellStyle style)
{
    g_autofree char *interval_key = g_strconcat(key, "_", nullptr);
    report_table_add_column(table, key, heading, style);
    report_table_add_column(table, interval_key, "95%",
                            style == CELL_SIGNED_PERCENT ? CELL_SIGNED_INTERVAL : CELL_INTERVAL);
}

void explanation_set_interval_fields(Row *row, const char *key, Interval interval)
{
    g_autofree char *low_key = g_strconcat(key, "_low", nullptr);
    g_autofree char *high_key = g_strconcat(key, "_high", nullptr);
    row_set_double(row, key, interval.value);
    row_set_double(row, low_key, interval.low);
    row_set_double(row, high_key, interval.high);
}
