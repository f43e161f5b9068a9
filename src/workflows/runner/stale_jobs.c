#include "workflows/runner/stale_jobs.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/hash.h"
#include "engine/plan/job_identity.h"
#include "models/training/file_snapshot.h"
#include "results/store/dependency_reader.h"

typedef struct StoredJob {
    ResultStore *store;
    const JobResult *result;
} StoredJob;

typedef struct StaleJobFinder {
    SweepRun *run;
    DependencyReader *reader;
    ArrayMap *current_files;           /* a file snapshot, which the shared data owns */
    GHashTable *stored_by_original_id; /* to a GArray of StoredJob */
    StringList unversioned_programs;
    /* For the current program. */
    const ModelDeclaration *declaration;
    char *working_directory;
    GHashTable *changes_by_table; /* from an array of Dependency to the StringList of its changed paths */
    GHashTable *logged_paths;
} StaleJobFinder;

static void index_jobs(StaleJobFinder *finder, ResultStore *store)
{
    const GPtrArray *jobs = result_store_get_jobs(store);
    for (size_t i = 0; i < jobs->len; i++) {
        StoredJob stored = {store, jobs->pdata[i]};
        const char *key = job_spec_get_original_id(&stored.result->spec);
        GArray *versions = g_hash_table_lookup(finder->stored_by_original_id, key);
        if (!versions)
            g_hash_table_insert(finder->stored_by_original_id, (void *)key,
                                versions = g_array_new(false, false, sizeof stored));
        g_array_append_val(versions, stored);
    }
}

static bool is_version_new(const StaleJobFinder *finder)
{
    return *finder->declaration->version &&
           string_list_contains(finder->unversioned_programs, finder->declaration->name);
}

static bool is_ignored(const StaleJobFinder *finder, const Dependency *dependency)
{
    return dependency->is_code && *finder->declaration->version && !is_version_new(finder);
}

/* Returns the absolute paths of the `dependencies` that have changed. */
static StringList list_changed_paths(StaleJobFinder *finder, const GPtrArray *dependencies)
{
    StringList list = g_hash_table_lookup(finder->changes_by_table, dependencies);
    if (list)
        return list;
    g_autoptr(GPtrArray) changed_paths = g_ptr_array_new_null_terminated(1, nullptr, true), paths = g_ptr_array_new();
    for (size_t i = 0; i < dependencies->len; i++) {
        const Dependency *dependency = dependencies->pdata[i];
        if (is_ignored(finder, dependency))
            continue;
        const char *path = dependency_resolve_path(dependency, finder->working_directory);
        const FileVersion *current = file_snapshot_add_file(finder->current_files, path);
        /* An empty file that appears is a marker, such as a lock, and has nothing to read. */
        bool is_unchanged = content_id_is_equal(current->hash, dependency->hash) ||
                            (content_id_is_empty(dependency->hash) && !current->size);
        g_ptr_array_add(is_unchanged ? paths : changed_paths, (void *)path);
    }
    for (size_t i = 0; !changed_paths->len && i < paths->len; i++)
        file_snapshot_link_file(finder->run->sweep->context->shared_data, finder->current_files, paths->pdata[i]);
    list = string_list_intern((StringList)changed_paths->pdata);
    g_hash_table_insert(finder->changes_by_table, (void *)dependencies, (void *)list);
    return list;
}

/* Sets `*changed_paths` for the shared artifact `id`. The list is empty if no store has its arrays. */
static Status check_artifact(StaleJobFinder *finder, ContentId id, StringList *changed_paths, Error *err)
{
    ResultStore *store = result_store_has_shared(finder->run->store, id) ? finder->run->store : finder->run->base_store;
    const GPtrArray *dependencies;
    *changed_paths = string_list_intern(nullptr);
    if (store && result_store_has_shared(store, id) && !result_store_find_lost_shared_weights(store, id)) {
        TRY(dependency_reader_read_artifact(finder->reader, store, id, &dependencies, err));
        *changed_paths = list_changed_paths(finder, dependencies);
    }
    return STATUS_OK;
}

static void add_paths(GHashTable *set, StringList paths)
{
    for (; *paths; paths++)
        g_hash_table_add(set, (void *)*paths);
}

/* Sets `*match` to a stored version of `job` that is not stale, preferably one with dependencies, or to nullptr. Adds
   the changed files of the other versions to the set `changed_paths`. */
static Status find_current_version(StaleJobFinder *finder, const PlannedJob *job, const JobResult **match,
                                   GHashTable *changed_paths, Error *err)
{
    StringList paths;
    TRY(check_artifact(finder, job->artifact_id, &paths, err));
    add_paths(changed_paths, paths);
    const GArray *versions = g_hash_table_lookup(finder->stored_by_original_id, job->id.text);
    for (size_t i = 0; versions && i < versions->len; i++) {
        StoredJob stored = g_array_index(versions, StoredJob, i);
        const GPtrArray *dependencies;
        TRY(dependency_reader_read_job(finder->reader, stored.store, stored.result, &dependencies, err));
        paths = list_changed_paths(finder, dependencies);
        add_paths(changed_paths, paths);
        if (!*paths && (!*match || (*stored.result->spec.original_id.text && !*job_result_get_dependencies_id(*match))))
            *match = stored.result;
    }
    return STATUS_OK;
}

/* A sum, which depends neither on the order of `paths` nor on the location of the project. */
static uint64_t hash_current_contents(StaleJobFinder *finder, GHashTable *paths)
{
    uint64_t hash = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, paths);
    for (void *path; g_hash_table_iter_next(&iterator, &path, nullptr);)
        hash += hash_add_string(1, file_snapshot_add_file(finder->current_files, path)->hash.text);
    return hash;
}

static ContentId derive_id(ContentId id, uint64_t salt)
{
    return content_id_from_hash(hash_add_string(salt, id.text));
}

static bool is_stored(const SweepRun *run, JobId id)
{
    return result_store_find_job(run->store, id) || (run->base_store && result_store_find_job(run->base_store, id));
}

/* The ids depend on the new contents, so that all seeds and all shards of this version agree on them. */
static Status assign_new_ids(StaleJobFinder *finder, PlannedJob *job, uint64_t salt, Error *err)
{
    job->original_id = job->id;
    do {
        job->configuration_id = derive_id(job->configuration_id, salt);
        job->id = job_identity_compute_job_id(job->configuration_id, job->seed);
    } while (is_stored(finder->run, job->id));
    for (bool is_stale = !content_id_is_empty(job->artifact_id); is_stale;) {
        StringList changed_paths;
        job->artifact_id = derive_id(job->artifact_id, salt);
        TRY(check_artifact(finder, job->artifact_id, &changed_paths, err));
        is_stale = *changed_paths != nullptr;
    }
    return STATUS_OK;
}

static void adopt_ids(PlannedJob *job, const JobSpec *stored)
{
    const SharedArtifact *artifact = job->configuration->model->artifact;
    job->id = stored->id;
    job->original_id = stored->original_id;
    job->configuration_id = stored->configuration_id;
    if (artifact && job_spec_has_all_targets(stored, job->configuration->spec))
        job->artifact_id = job_spec_get_input_id(stored, artifact->name);
}

static void log_changed_paths(StaleJobFinder *finder, GHashTable *paths)
{
    constexpr size_t MAX_LOGGED_PATH_COUNT = 5;
    g_autoptr(GList) sorted_paths = g_list_sort(g_hash_table_get_keys(paths), (GCompareFunc)strcmp);
    for (const GList *node = sorted_paths; node; node = node->next)
        if (g_hash_table_size(finder->logged_paths) < MAX_LOGGED_PATH_COUNT &&
            g_hash_table_add(finder->logged_paths, node->data))
            log_notice("program:%s has changed (%s), so the jobs that read that file are stale and will run again; the "
                       "old results remain in %s, unplanned.",
                       finder->declaration->name, (const char *)node->data, result_store_get_path(finder->run->store));
}

/* Later runs ignore code, so they would take a stale stored version of `job` for a current one. */
static Status check_new_version(StaleJobFinder *finder, const PlannedJob *job, Error *err)
{
    const GArray *versions = g_hash_table_lookup(finder->stored_by_original_id, job->id.text);
    for (size_t i = 0; versions && i < versions->len; i++) {
        StoredJob stored = g_array_index(versions, StoredJob, i);
        const GPtrArray *dependencies;
        TRY(dependency_reader_read_job(finder->reader, stored.store, stored.result, &dependencies, err));
        StringList changed_paths = list_changed_paths(finder, dependencies);
        for (size_t j = 0; j < dependencies->len; j++) {
            const Dependency *dependency = dependencies->pdata[j];
            const char *path = dependency_resolve_path(dependency, finder->working_directory);
            if (dependency->is_code && string_list_contains(changed_paths, path))
                return INPUT_ERROR(
                    err,
                    "program:%s has a new \"version:\", but %s has changed since its jobs ran; restore "
                    "that file for one run to keep them, or run once without \"version:\" to repeat them",
                    finder->declaration->name, path);
        }
    }
    return STATUS_OK;
}

/* `jobs` are all those of one configuration. */
static Status update_configuration(StaleJobFinder *finder, PlannedJob *jobs, size_t job_count, Error *err)
{
    g_autoptr(GHashTable) changed_paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree const JobResult **matches = g_new0(const JobResult *, job_count);
    for (size_t i = 0; i < job_count; i++)
        TRY(find_current_version(finder, &jobs[i], &matches[i], changed_paths, err));
    bool has_changes = g_hash_table_size(changed_paths) > 0;
    uint64_t salt = hash_current_contents(finder, changed_paths);
    /* What a job of release 0.1.0 read is unknown, so it is stale if a later seed is. */
    const InputRecord *input = input_records_find_in_corpus(finder->run->sweep->context->inputs,
                                                            job_spec_get_corpus(jobs->configuration->spec),
                                                            INPUT_PROGRAM, finder->declaration->name);
    bool distrusts_untraced_jobs = has_changes && input && dependency_is_released_program(input);
    for (size_t i = 0; i < job_count; i++) {
        const JobResult *match = matches[i];
        if (match &&
            (!distrusts_untraced_jobs || *match->spec.original_id.text || *job_result_get_dependencies_id(match))) {
            adopt_ids(&jobs[i], &match->spec);
        } else if (has_changes) {
            if (is_version_new(finder))
                TRY(check_new_version(finder, &jobs[i], err));
            if (g_hash_table_contains(finder->stored_by_original_id, jobs[i].id.text) && !jobs[i].is_deferred)
                log_changed_paths(finder, changed_paths);
            TRY(assign_new_ids(finder, &jobs[i], salt, err));
        }
    }
    return STATUS_OK;
}

static void select_program(StaleJobFinder *finder, const ModelDeclaration *declaration)
{
    if (declaration == finder->declaration)
        return;
    finder->declaration = declaration;
    g_free(finder->working_directory);
    char *real_path = realpath(declaration->working_directory, nullptr);
    finder->working_directory = real_path ? real_path : g_strdup(declaration->working_directory);
    g_hash_table_remove_all(finder->changes_by_table);
}

StringList stale_jobs_list_unversioned_programs(const GPtrArray *stored_inputs)
{
    StringList names = string_list_intern(nullptr);
    for (size_t i = 0; i < stored_inputs->len; i++) {
        const InputRecord *input = stored_inputs->pdata[i];
        if (input->key.kind == INPUT_PROGRAM && !*row_find_string(input->options, VERSION_OPTION, ""))
            names = string_list_append(names, input->key.name);
    }
    return names;
}

Status stale_jobs_update_plan(SweepRun *run, StringList unversioned_programs, Error *err)
{
    g_autoptr(DependencyReader) reader = dependency_reader_new();
    g_autoptr(GHashTable) stored_by_original_id =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) changes_by_table = g_hash_table_new(nullptr, nullptr),
                          logged_paths = g_hash_table_new(g_str_hash, g_str_equal);
    StaleJobFinder finder = {.run = run,
                             .reader = reader,
                             .current_files = array_map_new(),
                             .stored_by_original_id = stored_by_original_id,
                             .unversioned_programs = unversioned_programs,
                             .changes_by_table = changes_by_table,
                             .logged_paths = logged_paths};
    array_map_take_ownership(run->sweep->context->shared_data, finder.current_files, (GDestroyNotify)array_map_free);
    const Plan *plan = run->sweep->plan;
    Status status = STATUS_OK;
    for (size_t start = 0, end = 0; start < plan->job_count && status == STATUS_OK; start = end) {
        const Configuration *configuration = plan->jobs[start].configuration;
        while (end < plan->job_count && plan->jobs[end].configuration == configuration)
            end++;
        const ModelDeclaration *declaration = configuration->model->components[0]->declaration;
        if (!declaration || !declaration->working_directory || !*declaration->working_directory)
            continue;
        if (!finder.declaration) {
            index_jobs(&finder, run->store);
            if (run->base_store)
                index_jobs(&finder, run->base_store);
        }
        select_program(&finder, declaration);
        status = update_configuration(&finder, plan->jobs + start, end - start, err);
    }
    g_free(finder.working_directory);
    return status;
}
