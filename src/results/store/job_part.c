#include "results/store/job_part.h"

#include <errno.h>
#include <string.h>

#include "results/store/weight_file.h"

/* The part file comes last, since it marks the item as finished. */
static Status write_item(const char *results_path, PartKind kind, const char *id, const Row *row,
                         const ArrayMap *arrays, Error *err)
{
    g_autoptr(ArrayMap) part_arrays = array_map_new();
    array_map_link_prefix(part_arrays, "", arrays, "");
    TRY(weight_file_extract_arrays(results_path, kind, id, part_arrays, err));
    g_autofree char *directory = part_directory_get_path(results_path);
    return part_file_write(directory, kind, id, row, part_arrays, err);
}

Status job_part_write(const char *results_path, const JobResult *job, const ArrayMap *arrays, Error *err)
{
    g_autoptr(Row) row = record_to_row(&JOB_RESULT_SCHEMA, job);
    return write_item(results_path, PART_JOB, job->spec.id.text, row, arrays, err);
}

Status shared_part_write(const char *results_path, const char *id, const ArrayMap *arrays, Error *err)
{
    return write_item(results_path, PART_SHARED, id, nullptr, arrays, err);
}

JobResult *job_part_read_result(const char *directory, const char *id, ArrayMap *arrays)
{
    g_autoptr(Row) row = nullptr;
    if (!part_file_read(directory, PART_JOB, id, &row, arrays))
        return nullptr;
    g_autoptr(JobResult) job = nullptr;
    Error ignored_error;
    if (record_from_row(&JOB_RESULT_SCHEMA, row, &job, &ignored_error) == STATUS_OK &&
        strcmp(job->spec.id.text, id) == 0)
        return g_steal_pointer(&job);
    errno = EBADMSG;
    return nullptr;
}
