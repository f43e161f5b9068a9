#include "engine/plan/prepared_sweep.h"

#include "core/schema/hdf5_paths.h"
#include "engine/plan/grid.h"
#include "engine/plan/relations.h"
#include "engine/plan/slice_examples.h"
#include "engine/plan/transfer_target.h"
#include "models/training/corpus_scope.h"
#include "models/training/vector_pool.h"

static bool is_transfer_target(const SweepConfig *sweep, const char *name)
{
    for (size_t i = 0; i < sweep->corpora->len; i++) {
        const SweepConfig *corpus = sweep->corpora->pdata[i];
        if (corpus->role != CORPUS_TESTED_ONLY && string_list_contains(corpus->targets, name))
            return true;
    }
    return false;
}

/* Returns `status`, and on failure adds the name of the corpus of `config` to the message. */
static Status name_corpus_in_error(const SweepConfig *config, Status status, Error *err)
{
    if (status != STATUS_OK && *config->corpus_name)
        error_add_prefix(err, "corpus \"%s\": ", config->corpus_name);
    return status;
}

/* Reads the corpus of `config` and adds it to sweep->corpora, unless the axis `corpus` and `test_on` both omit it. */
static Status add_corpus(PreparedSweep *sweep, SweepConfig *config, Error *err)
{
    bool is_target = is_transfer_target(sweep->config, config->corpus_name);
    if (config->role == CORPUS_TESTED_ONLY && !is_target)
        return STATUS_OK;
    /* The size is checked before any file is read, and again once the default relations are known. */
    TRY(grid_check_size(config, err));
    PreparedCorpus *corpus;
    TRY(prepared_corpus_read(config, sweep->context->stored_inputs, is_target, &corpus, err));
    const Dataset *dataset = corpus->context->dataset;
    for (size_t i = 0; i < sweep->corpora->len; i++) {
        const PreparedCorpus *earlier = sweep->corpora->pdata[i];
        config->has_duplicate_pairs |=
            prepared_corpus_is_trained(earlier) &&
            content_id_is_equal(dataset_get_id(earlier->context->dataset), dataset_get_id(dataset));
    }
    g_ptr_array_add(sweep->corpora, corpus);
    if (!prepared_corpus_is_trained(corpus))
        return STATUS_OK;
    TRY(relations_resolve_axis(config, dataset, err));
    return grid_check_size(config, err);
}

static Status add_targets(const PreparedSweep *sweep, PreparedCorpus *source, Error *err)
{
    for (size_t i = 0; prepared_corpus_is_trained(source) && i < sweep->corpora->len; i++) {
        const PreparedCorpus *target = sweep->corpora->pdata[i];
        if (string_list_contains(source->config->targets, target->config->corpus_name))
            TRY(transfer_target_add(source, target, err));
    }
    return STATUS_OK;
}

static Status read_corpora(PreparedSweep *sweep, Error *err)
{
    const GPtrArray *configs = sweep->config->corpora;
    if (!configs->len)
        TRY(add_corpus(sweep, sweep->config, err));
    for (size_t i = 0; i < configs->len; i++)
        TRY(name_corpus_in_error(configs->pdata[i], add_corpus(sweep, configs->pdata[i], err), err));
    for (size_t i = 0; i < sweep->corpora->len; i++)
        TRY(add_targets(sweep, sweep->corpora->pdata[i], err));
    return slice_examples_add_columns(sweep->config, sweep->corpora, err);
}

/* Moves the jobs of `addition`, which has the same seeds, to the end of `plan`. */
static void append_plan(Plan *plan, Plan *addition)
{
    plan->jobs = g_renew(PlannedJob, plan->jobs, plan->job_count + addition->job_count);
    for (size_t i = 0; i < addition->job_count; i++)
        plan->jobs[plan->job_count++] = addition->jobs[i];
    for (size_t i = 0; i < addition->configurations->len; i++)
        g_ptr_array_add(plan->configurations, addition->configurations->pdata[i]);
    g_ptr_array_set_free_func(addition->configurations, nullptr);
}

/* Adds the scopes of `corpus` and its targets to the shared data. `pool` is nullptr if the sweep has one corpus. */
static void add_scopes(PreparedSweep *sweep, const PreparedCorpus *corpus, VectorPool *pool)
{
    const char *name = corpus->config->corpus_name;
    for (size_t i = 0; i <= corpus->targets->len; i++) { /* the targets are first, since they link to its arrays */
        const TransferTarget *target = i < corpus->targets->len ? corpus->targets->pdata[i] : nullptr;
        ArrayMap *scope_data = (target ? target->context : corpus->context)->shared_data;
        if (pool)
            vector_pool_take_tables(pool, scope_data);
        corpus_scope_add_arrays(
            sweep->context->shared_data,
            target ? corpus_scope_get_transfer_prefix(name, target->name) : corpus_scope_get_prefix(name), scope_data);
    }
}

/* Adds the jobs on `corpus` to sweep->plan. */
static Status plan_corpus(PreparedSweep *sweep, PreparedCorpus *corpus, GData **restore_cache, Error *err)
{
    g_autoptr(Plan) plan = nullptr;
    TRY(name_corpus_in_error(corpus->config, plan_create(corpus->config, corpus->context, &plan, err), err));
    g_datalist_clear(&corpus->context->cache);
    for (size_t i = 0; i < corpus->targets->len; i++)
        TRY(transfer_target_restore_models(corpus->targets->pdata[i], corpus, plan, restore_cache, err));
    if (sweep->plan)
        append_plan(sweep->plan, plan);
    else
        sweep->plan = g_steal_pointer(&plan);
    if (sweep->plan->job_count > MAX_JOB_COUNT)
        return INPUT_ERROR(
            err, "%s: the corpora together have more than %zu jobs, the limit; shorten the lists under sweep:",
            sweep->config->path, MAX_JOB_COUNT);
    return STATUS_OK;
}

static Status plan_corpora(PreparedSweep *sweep, GData **restore_cache, Error *err)
{
    g_autoptr(VectorPool) pool = sweep->corpora->len > 1 ? vector_pool_new() : nullptr;
    for (size_t i = 0; i < sweep->corpora->len; i++) {
        PreparedCorpus *corpus = sweep->corpora->pdata[i];
        if (prepared_corpus_is_trained(corpus)) {
            TRY(plan_corpus(sweep, corpus, restore_cache, err));
            add_scopes(sweep, corpus, pool);
        }
        input_records_add_corpus(sweep->context->inputs, corpus->config->corpus_name, corpus->context->inputs);
        g_string_append(sweep->context->summary, corpus->context->summary->str);
    }
    if (pool)
        vector_pool_export_rows(g_steal_pointer(&pool), sweep->context->shared_data);
    if (!sweep->plan)
        return INPUT_ERROR(err,
                           "%s: no corpus has training pairs; add a train split, or cross-validate with \"folds: 10\" "
                           "in an entry of corpora:",
                           sweep->config->path);
    return STATUS_OK;
}

Status prepared_sweep_create(SweepConfig *config, const GPtrArray *stored_inputs, PreparedSweep **sweep, Error *err)
{
    g_autoptr(PreparedSweep) new_sweep = g_new(PreparedSweep, 1);
    *new_sweep = (PreparedSweep){.config = config,
                                 .corpora = g_ptr_array_new_with_free_func((GDestroyNotify)prepared_corpus_free),
                                 .context = input_context_new(config->data_options, stored_inputs)};
    TRY(read_corpora(new_sweep, err));
    GData *restore_cache = nullptr;
    Status status = plan_corpora(new_sweep, &restore_cache, err);
    g_datalist_clear(&restore_cache);
    TRY(status);
    records_write_table(&MODEL_DECLARATION_SCHEMA, model_registry_get_declarations(config->registry),
                        new_sweep->context->shared_data, PATH_DECLARED);
    *sweep = g_steal_pointer(&new_sweep);
    return STATUS_OK;
}

void prepared_sweep_free(PreparedSweep *sweep)
{
    if (!sweep)
        return;
    plan_free(sweep->plan);
    input_context_free(sweep->context);
    g_ptr_array_unref(sweep->corpora);
    sweep_config_free(sweep->config);
    g_free(sweep);
}
