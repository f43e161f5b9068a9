#include "results/store/job_writer.h"

#include "core/base/files.h"
#include "results/store/job_part.h"
#include "results/store/weight_file.h"

struct JobWriter {
    char *results_path;
};

JobWriter *job_writer_new(const char *results_path)
{
    JobWriter *writer = g_new(JobWriter, 1);
    writer->results_path = g_strdup(results_path);
    return writer;
}

void job_writer_free(JobWriter *writer)
{
    if (writer)
        g_free(writer->results_path);
    g_free(writer);
}

Status job_writer_save_job(JobWriter *writer, const JobResult *job, const ArrayMap *arrays, Error *err)
{
    return job_part_write(writer->results_path, job, arrays, err);
}

Status job_writer_save_artifact(JobWriter *writer, ContentId id, const ArrayMap *arrays, Error *err)
{
    return shared_part_write(writer->results_path, id.text, arrays, err);
}

Status job_writer_load_artifact(JobWriter *writer, ContentId id, ArrayMap *arrays, Error *err)
{
    g_autofree char *part_directory = part_directory_get_path(writer->results_path);
    TRY(part_file_wait_for_arrays(part_directory, PART_SHARED, id.text, nullptr, arrays, err));
    const WeightFile *reference = weight_file_find_reference(arrays);
    if (!reference)
        return STATUS_OK;
    WeightFile expected = *reference;
    array_map_remove_prefix(arrays, WEIGHT_FILE_ARRAY_NAME);
    g_autofree char *directory = weight_directory_get_path(writer->results_path);
    g_autofree char *name = weight_file_get_name(PART_SHARED, id.text),
                    *path = g_build_filename(directory, name, nullptr);
    directory_revalidate(directory);
    return weight_file_read_arrays(path, PART_SHARED, expected, arrays, err);
}
