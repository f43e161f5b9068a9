/* Opens a store: reads and validates the tables of a results file and of its part files. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/schema/analysis_history.h"
#include "core/schema/hdf5_paths.h"
#include "results/store/job_part.h"
#include "results/store/plan_filter.h"
#include "results/store/result_store_private.h"

char *result_store_resolve_path(const char *path)
{
    constexpr int MAX_LINK_DEPTH = 40; /* the kernel's limit */
    char *resolved_path = g_strdup(path);
    for (int depth = 0; depth < MAX_LINK_DEPTH; depth++) {
        g_autofree char *target = g_file_read_link(resolved_path, nullptr),
                        *directory = g_path_get_dirname(resolved_path);
        if (!target)
            break;
        g_free(resolved_path);
        resolved_path = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(directory, target, nullptr);
    }
    return resolved_path;
}

static Status set_foreign_file_error(const char *path, const char *cause, Error *err)
{
    return INPUT_ERROR(err, "%s: not a discosweep results file (%s); specify another file", path, cause);
}

/* Checked before anything else is validated, since another program or format version has another schema. */
static Status check_format(const Row *attributes, const char *path, Error *err)
{
    if (strcmp(row_find_string(attributes, "program", ""), PROGRAM_NAME) != 0)
        return set_foreign_file_error(path, "the attribute \"program\" is not \"discosweep\"", err);
    const Value *attribute = row_find_value(attributes, "format_version");
    double format_version = attribute ? value_to_double(*attribute) : 0;
    if (!(format_version >= 1))
        return set_foreign_file_error(path, "the attribute \"format_version\" is not a positive number", err);
    if (format_version > FORMAT_VERSION)
        return INPUT_ERROR(err, "%s: format_version is %g, but this release supports at most %d; upgrade discosweep",
                           path, format_version, (int)FORMAT_VERSION);
    return STATUS_OK;
}

/* Every sweep has a corpus, and every imported model a job, though the schema allows their tables to be empty. */
static Status require_sweep_tables(const SweepRecord *sweep, Error *err)
{
    if (!sweep->inputs->len)
        return INPUT_ERROR(err, "/" PATH_INPUTS " is missing");
    for (size_t i = 0; i < sweep->declarations->len; i++) {
        const ModelDeclaration *declaration = sweep->declarations->pdata[i];
        g_autoptr(GPtrArray) imported_jobs = model_declaration_get_imported_jobs(declaration);
        if (declaration->is_imported && !imported_jobs->len)
            return INPUT_ERROR(err, "/" PATH_DECLARED "/jobs is missing for the imported model \"%s\"",
                               declaration->name);
    }
    return STATUS_OK;
}

static Status load_sweep(ResultStore *store, const Row *attributes, const ArrayMap *tables, const char *path,
                         Error *err)
{
    Status status = sweep_record_read(attributes, tables, &store->sweep, err);
    if (status == STATUS_OK)
        status = require_sweep_tables(store->sweep, err);
    return store_file_annotate_validation_error(path, status, err);
}

/* Handles a failure of part_file_read, whose cause is in errno. An absent file has been merged since it was listed, and
   a damaged one is skipped with a notice. */
static Status skip_unreadable_part(ResultStore *store, PartKind kind, const char *id, Error *err)
{
    int error_number = errno;
    if (error_number == ENOENT || error_number == ESTALE || error_number == ENOTDIR)
        return STATUS_OK;
    g_autofree char *path = part_file_get_path(store->own_file->part_directory, kind, id);
    if (error_number != EBADMSG)
        return INPUT_ERROR(err,
                           "%s: cannot read the part file: %s; check its permissions, or delete it to repeat its work",
                           path, g_strerror(error_number));
    log_notice("%s is damaged and is ignored; \"discosweep run\" repeats its work.", path);
    g_ptr_array_add(store->damaged_part_paths, g_steal_pointer(&path));
    store->has_damaged_shared_part |= kind == PART_SHARED;
    store->has_parts = true;
    return STATUS_OK;
}

static Status read_sweep_part(ResultStore *store, Error *err)
{
    const char *directory = store->own_file->part_directory;
    g_autoptr(Row) attributes = nullptr;
    g_autoptr(ArrayMap) tables = array_map_new();
    if (!part_file_read(directory, PART_SWEEP, SWEEP_PART_ID, &attributes, tables))
        return skip_unreadable_part(store, PART_SWEEP, SWEEP_PART_ID, err);
    store->has_parts = true;
    TRY(check_format(attributes, directory, err));
    return load_sweep(store, attributes, tables, directory, err);
}

static Status read_item_part(ResultStore *store, PartKind kind, const char *id, Error *err)
{
    StoreFile *file = store->own_file;
    g_autoptr(Row) row = nullptr;
    g_autoptr(ArrayMap) arrays = array_map_new();
    JobResult *job = kind == PART_JOB ? job_part_read_result(file->part_directory, id, arrays) : nullptr;
    if (kind == PART_JOB ? !job : !part_file_read(file->part_directory, kind, id, &row, arrays))
        return skip_unreadable_part(store, kind, id, err);
    store->has_parts = true;
    if (kind == PART_FAILURE) {
        g_hash_table_insert(store->failure_reason_by_id, (void *)id, (void *)row_find_string(row, "reason", "unknown"));
        return STATUS_OK;
    }
    if (job)
        result_store_insert_job(store, job, file);
    result_store_register_part(store, kind, id);
    store_file_set_weight_file(file, kind, id, weight_file_find_reference(arrays));
    return STATUS_OK;
}

static Status read_parts(ResultStore *store, Error *err)
{
    GPtrArray *ids[PART_KIND_COUNT];
    part_directory_list_ids(store->own_file->part_directory, ids);
    Status status = STATUS_OK;
    for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++) {
        for (size_t i = 0; kind != PART_SWEEP && status == STATUS_OK && i < ids[kind]->len; i++)
            status = read_item_part(store, kind, ids[kind]->pdata[i], err);
        g_ptr_array_unref(ids[kind]);
    }
    TRY(status);
    return read_sweep_part(store, err);
}

static Status read_groups(StoreFile *file, StringList groups, ArrayMap *tables, Error *err)
{
    for (StringList group = groups; *group; group++)
        if (!hdf5_group_read_table(store_file_open_root(file), *group, tables))
            return store_file_set_read_error(file, *group, err);
    return STATUS_OK;
}

/* Only the file name associates part files with a results file, so another file may have been moved to that path. */
static Status check_parts_match_file(const ResultStore *store, const ArrayMap *file_tables, Error *err)
{
    const StoreFile *file = store->own_file;
    g_autoptr(GPtrArray) file_inputs = input_record_array_new();
    TRY(store_file_annotate_validation_error(
        file->path, records_read_table(&INPUT_RECORD_SCHEMA, file_tables, PATH_INPUTS, file_inputs, err), err));
    for (size_t i = 0; i < file_inputs->len; i++) {
        const InputRecord *input = file_inputs->pdata[i];
        const InputRecord *part_input = input_records_find(store->sweep->inputs, input->key.kind, input->key.name);
        if (part_input && !content_id_is_equal(part_input->hash, input->hash) && !input->is_renewable)
            return INPUT_ERROR(
                err,
                "%s: the input \"%s\" differs from that of the unmerged jobs in %s; rename the file or that directory",
                file->path, input_key_format_text(input->key), file->part_directory);
    }
    return STATUS_OK;
}

/* The schema allows these columns to be absent because imported jobs do not have them. A trained job has them all. */
static Status require_training_columns(const SweepRecord *sweep, const ArrayMap *tables, const GPtrArray *jobs,
                                       Error *err)
{
    static const char *const TRAINING_COLUMNS[] = {"setting_id",    "epochs",       "best_epoch", "examples",
                                                   "train_seconds", "keep_weights", "has_weights"};
    bool has_trained_job = false;
    for (size_t i = 0; i < jobs->len && !has_trained_job; i++) {
        const JobResult *job = jobs->pdata[i];
        const ModelDeclaration *declaration = model_declarations_find(sweep->declarations, job->spec.model);
        has_trained_job = !declaration || declaration->kind != DECLARATION_PREDICTIONS;
    }
    for (size_t i = 0; has_trained_job && i < G_N_ELEMENTS(TRAINING_COLUMNS); i++)
        if (!array_map_find_array(tables, PATH_JOBS "/%s", TRAINING_COLUMNS[i]))
            return INPUT_ERROR(err, "/" PATH_JOBS "/%s is missing", TRAINING_COLUMNS[i]);
    return STATUS_OK;
}

/* The schema allows the threshold rules and the history to be absent because release 0.1.0 has none of them. */
static Status require_analysis_items(ResultStore *store, const Row *attributes, const ArrayMap *tables, Error *err)
{
    bool has_rule = row_find_value(attributes, "threshold_rule");
    bool has_jobs = array_map_find_array(tables, PATH_JOBS "/dev_f1");
    for (StringList name = STRING_LIST("threshold_rule", "training_dev_f1"); has_jobs && *name; name++)
        if (has_rule != (array_map_find_array(tables, PATH_JOBS "/%s", *name) != nullptr))
            return has_rule ? INPUT_ERROR(err, "/" PATH_JOBS "/%s is missing", *name)
                            : INPUT_ERROR(err, "attribute threshold_rule is missing");
    g_auto(GStrv) test_columns = hdf5_group_list_members(store_file_open_root(store->own_file), PATH_TESTS);
    /* The sweep in a part file is older than the verdicts of a file that has been committed since. */
    if (has_rule && *test_columns && !store->has_parts && !store->sweep->history->len)
        return INPUT_ERROR(err, "/" PATH_ANALYSES " is missing");
    return STATUS_OK;
}

/* Adds the file's jobs and failures, except those that a part file has already supplied. */
static Status load_job_tables(ResultStore *store, const ArrayMap *tables, Error *err)
{
    if (!array_map_find_array(tables, PATH_JOBS "/id"))
        return INPUT_ERROR(err, "/" PATH_JOBS "/id is missing");
    g_autoptr(GPtrArray) jobs = job_result_array_new(), failures = job_failure_array_new();
    TRY(records_read_table(&JOB_RESULT_SCHEMA, tables, PATH_JOBS, jobs, err));
    TRY(require_training_columns(store->sweep, tables, jobs, err));
    TRY(records_read_table(&JOB_FAILURE_SCHEMA, tables, PATH_FAILURES, failures, err));
    for (size_t i = 0; i < jobs->len; i++)
        if (!result_store_find_job(store, ((const JobResult *)jobs->pdata[i])->spec.id))
            result_store_insert_job(store, g_steal_pointer(&jobs->pdata[i]), store->own_file);
    for (size_t i = 0; i < failures->len; i++) {
        const JobFailure *failure = failures->pdata[i];
        if (!g_hash_table_contains(store->failure_reason_by_id, failure->id.text))
            g_hash_table_insert(store->failure_reason_by_id, (void *)string_intern(failure->id.text),
                                (void *)failure->reason);
    }
    return STATUS_OK;
}

/* Release 0.1.0 stored no history, so the analysis of the verdicts in such a file is added to it. */
static Status record_released_analysis(ResultStore *store, Error *err)
{
    ThresholdRule rule = store->sweep->metadata->threshold_rule;
    if (rule.kind != THRESHOLD_UNSET || store->has_parts)
        return STATUS_OK;
    g_autoptr(ArrayMap) tables = array_map_new();
    TRY(read_groups(store->own_file, STRING_LIST(PATH_SUMMARY "/study"), tables, err));
    analysis_history_record_verdicts(store->sweep, rule, tables);
    return STATUS_OK;
}

/* The sweep in a part file, if there is one, is newer than that in the results file. */
static Status read_file_tables(ResultStore *store, uint64_t *plan_hash, Error *err)
{
    StoreFile *file = store->own_file;
    g_autoptr(Row) attributes = store_file_read_attributes(file);
    TRY(check_format(attributes, file->path, err));
    bool has_sweep_part = store->sweep != nullptr;
    g_autoptr(ArrayMap) tables = array_map_new();
    TRY(read_groups(file, has_sweep_part ? STRING_LIST(PATH_INPUTS) : SWEEP_RECORD_GROUPS, tables, err));
    TRY(read_groups(file, STRING_LIST(PATH_JOBS, PATH_FAILURES, PATH_WEIGHT_FILES), tables, err));
    TRY(store_file_load_weight_table(file, tables, err));
    if (plan_hash)
        plan_filter_reduce_if_repeated(tables, plan_hash);

    const Array *job_ids = array_map_find_array(tables, PATH_JOBS "/id");
    if (!has_sweep_part)
        TRY(load_sweep(store, attributes, tables, file->path, err));
    else if (job_ids && job_ids->row_count)
        TRY(check_parts_match_file(store, tables, err));
    TRY(store_file_annotate_validation_error(file->path, load_job_tables(store, tables, err), err));
    TRY(store_file_annotate_validation_error(file->path, require_analysis_items(store, attributes, tables, err), err));

    g_auto(GStrv) shared_ids = hdf5_group_list_members(store_file_open_root(file), PATH_SHARED);
    for (char **id = shared_ids; *id; id++)
        g_hash_table_insert(store->file_by_id[PART_SHARED], (void *)string_intern(*id), file);
    return STATUS_OK;
}

/* An empty file, as mktemp creates, has no content to lose and counts as absent. */
static Status read_file(ResultStore *store, uint64_t *plan_hash, Error *err)
{
    StoreFile *file = store->own_file;
    struct stat file_status = {};
    bool exists = stat(file->path, &file_status) == 0;
    file->inode = file_status.st_ino;
    if (exists ? S_ISREG(file_status.st_mode) && file_status.st_size == 0 : errno == ENOENT)
        return STATUS_OK;
    if (access(file->path, R_OK) != 0)
        return INPUT_ERROR(err, "%s: cannot read the file: %s; check the path and its permissions", file->path,
                           g_strerror(errno));
    if (!S_ISREG(file_status.st_mode))
        return set_foreign_file_error(file->path, "it is not a regular file", err);
    if (store_file_open_root(file))
        return read_file_tables(store, plan_hash, err);
    return hdf5_has_signature(file->path) ? store_file_set_read_error(file, "", err)
                                          : set_foreign_file_error(file->path, "it is not an HDF5 file", err);
}

/* `plan_hash` is as for result_store_open_merge_input, or nullptr for the complete plan. */
static Status open_store(const char *path, StoreOpenMode mode, uint64_t *plan_hash, ResultStore **store, Error *err)
{
    g_autofree char *resolved_path = result_store_resolve_path(path);
    g_autoptr(ResultStore) new_store = result_store_new(resolved_path);
    if (mode == STORE_UPDATE || mode == STORE_UPDATE_OR_CREATE)
        TRY(lock_acquire(new_store->own_file->path, &new_store->lock, err));
    /* A concurrent run removes part files only after it has committed them, so reading them first misses no job. */
    TRY(read_parts(new_store, err));
    TRY(read_file(new_store, plan_hash, err));
    new_store->is_new = !new_store->sweep;
    if (new_store->is_new && (mode == STORE_READ || mode == STORE_UPDATE))
        return INPUT_ERROR(err, "%s: no results found; specify the --out file of a run", path);
    if (new_store->is_new)
        new_store->sweep = sweep_record_new();
    else
        TRY(record_released_analysis(new_store, err));
    *store = g_steal_pointer(&new_store);
    return STATUS_OK;
}

Status result_store_open(const char *path, StoreOpenMode mode, ResultStore **store, Error *err)
{
    return open_store(path, mode, nullptr, store, err);
}

Status result_store_open_merge_input(const char *path, uint64_t *plan_hash, ResultStore **store, Error *err)
{
    return open_store(path, STORE_READ, plan_hash, store, err);
}
