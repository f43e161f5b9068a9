#include "workflows/importer/importer.h"

#include <inttypes.h>

#include "core/schema/imported_plan.h"
#include "results/evaluation/rescoring.h"
#include "results/store/result_store_edit.h"
#include "workflows/finalise/finalise.h"
#include "workflows/importer/import_template.h"
#include "workflows/importer/prediction_importer.h"

/* Identifies the jobs of one system that share a corpus, a relation and a fold assignment. Interned. */
static const char *get_group_key(const JobSpec *job)
{
    return string_intern_printf("%s %s %" PRId64 " %" PRId64, job_spec_get_corpus(job), job->relation, job->fold_count,
                                job->fold_seed);
}

/* Identifies one job of a system, whatever its predictions. Interned. */
static const char *get_job_key(const JobSpec *job)
{
    return string_intern_printf("%s %" PRId64 " %" PRId64, get_group_key(job), job->fold_index, job->seed);
}

/* Appends to `jobs` (JobSpec) the earlier jobs of `declaration` that remain valid. If one job's predictions have
   changed, its entire group is replaced, so that seeds from two versions of a system are never mixed. */
static void add_retained_jobs(GPtrArray *jobs, const ModelDeclaration *declaration, const SweepRecord *sweep)
{
    g_autoptr(GPtrArray) earlier_jobs = model_declaration_get_imported_jobs(declaration);
    for (size_t i = 0; sweep->corpora->len && i < earlier_jobs->len; i++) { /* a corpus may have been renamed */
        const JobSpec *planned_job =
            sweep_record_find_job_on_same_pairs(sweep, job_spec_get_corpus(earlier_jobs->pdata[i]));
        if (planned_job)
            job_spec_set_corpus(earlier_jobs->pdata[i], job_spec_get_corpus(planned_job));
    }
    g_autoptr(GHashTable) new_jobs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) replaced_groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < jobs->len; i++)
        g_hash_table_insert(new_jobs, (void *)get_job_key(jobs->pdata[i]), jobs->pdata[i]);
    for (size_t i = 0; i < earlier_jobs->len; i++) {
        const JobSpec *job = earlier_jobs->pdata[i], *new_job = g_hash_table_lookup(new_jobs, get_job_key(job));
        if (new_job && !job_id_is_equal(new_job->id, job->id) &&
            g_hash_table_add(replaced_groups, (void *)get_group_key(job)))
            log_notice("The predictions of %s for %s have changed, so all its earlier seeds are stale: they remain in "
                       "the file, marked as unplanned.",
                       job->model, job->relation);
    }
    for (size_t i = 0; i < earlier_jobs->len; i++) {
        const JobSpec *job = earlier_jobs->pdata[i];
        if (!g_hash_table_contains(new_jobs, get_job_key(job)) &&
            !g_hash_table_contains(replaced_groups, get_group_key(job)))
            g_ptr_array_add(jobs, job_spec_copy(job));
    }
}

/* `jobs` (JobSpec) are those of one system. */
static void warn_if_seeds_unpaired(const GPtrArray *jobs, const GPtrArray *plan)
{
    g_autoptr(GHashTable) planned_seeds = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < plan->len; i++) {
        JobSpec *planned = &((PlanEntry *)plan->pdata[i])->spec;
        if (!g_str_equal(planned->model, PLACEHOLDER_MODEL))
            g_hash_table_add(planned_seeds, &planned->seed);
    }
    for (size_t i = 0; g_hash_table_size(planned_seeds) && i < jobs->len; i++) {
        const JobSpec *job = jobs->pdata[i];
        if (!g_hash_table_contains(planned_seeds, &job->seed)) {
            log_notice("%s has seed %" PRId64 ", which the sweep does not have. The significance tests pair runs by "
                       "seed, so use the same seeds in both.",
                       job->model, job->seed);
            return;
        }
    }
}

/* Updates the declaration and the input record of the model `name` in `sweep`, if `imported_jobs` (ImportedJob) include
   any of its jobs. */
static void record_system(SweepRecord *sweep, const char *name, const GPtrArray *imported_jobs, const char *source_path)
{
    g_autoptr(GPtrArray) jobs = job_spec_array_new();
    for (size_t i = 0; i < imported_jobs->len; i++) {
        const JobSpec *spec = &((const ImportedJob *)imported_jobs->pdata[i])->result->spec;
        if (g_str_equal(spec->model, name))
            g_ptr_array_add(jobs, job_spec_copy(spec));
    }
    if (!jobs->len)
        return;
    warn_if_seeds_unpaired(jobs, sweep->plan);
    ModelDeclaration *declaration = model_declarations_find(sweep->declarations, name);
    if (!declaration) {
        declaration = model_declaration_new();
        declaration->name = name;
        g_ptr_array_add(sweep->declarations, declaration);
    }
    add_retained_jobs(jobs, declaration, sweep);
    imported_plan_set_jobs(sweep, declaration, jobs, source_path);
}

Status importer_add_tables(const DiscosweepImport *options, ImportCorpora *corpora, size_t *job_count, Error *err)
{
    TRY(prediction_importer_read_tables(options, corpora, err));
    g_autoptr(GPtrArray) jobs = import_corpora_list_jobs(corpora);
    *job_count = jobs->len;
    SweepRecord *sweep = result_store_edit_sweep(corpora->store);
    const GPtrArray *declarations = model_registry_get_declarations(corpora->registry);
    for (size_t i = 0; i < declarations->len; i++)
        record_system(sweep, ((const ModelDeclaration *)declarations->pdata[i])->name, jobs, options->tables[0]);
    imported_plan_update(sweep);
    for (size_t i = 0; i < jobs->len; i++) {
        ImportedJob *job = jobs->pdata[i];
        if (!result_store_find_job(corpora->store, job->result->spec.id))
            result_store_add_job(corpora->store, job_result_copy(job->result), g_steal_pointer(&job->arrays));
    }
    return STATUS_OK;
}

Status importer_import_predictions(const DiscosweepImport *options, const ModelRegistry *base_registry, Error *err)
{
    g_autoptr(ResultStore) store = nullptr;
    TRY(result_store_open(options->results, STORE_UPDATE, &store, err));
    const SweepRecord *sweep = result_store_get_sweep(store);
    g_autoptr(ModelRegistry) registry = model_registry_new_from_declarations(base_registry, sweep->declarations);
    g_auto(ImportCorpora) corpora = import_corpora_create(store, registry);
    size_t job_count;
    TRY(importer_add_tables(options, &corpora, &job_count, err));
    TRY(rescoring_update_all_jobs(store, err));
    TRY(result_store_check_writable(store, (double)result_store_get_byte_count(store), err));

    result_store_remove_temporaries(store);
    Status status = finalise_results(store, registry, nullptr, options->report, err);
    if (status != STATUS_OK) /* STATUS_BAD_INPUT would imply that no file has changed */
        return status == STATUS_BAD_INPUT ? STATUS_FAILED : status;
    bool has_declared_comparisons = string_list_get_count(sweep->metadata->comparisons.system_a) > 0;
    log_notice("Imported %zu run%s into %s.%s", job_count, string_get_plural_suffix(job_count), options->results,
               has_declared_comparisons ? " Only the comparisons under compare: in the sweep file are tested; add to "
                                          "them, or use \"report --compare\"."
                                        : "");
    return STATUS_OK;
}

Status importer_write_template(const char *results_path, const ModelRegistry *base_registry, FILE *output, Error *err)
{
    g_autoptr(ResultStore) store = nullptr;
    TRY(result_store_open(results_path, STORE_READ, &store, err));
    g_autoptr(ModelRegistry) registry =
        model_registry_new_from_declarations(base_registry, result_store_get_sweep(store)->declarations);
    g_auto(ImportCorpora) corpora = import_corpora_create(store, registry);
    return import_template_write(&corpora, output, err);
}
