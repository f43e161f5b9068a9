#include "models/training/job.h"

#include <string.h>

#include "core/schema/hdf5_paths.h"

/* Replaces the shared data of `job` by a map that it may modify, and returns that. */
static ArrayMap *get_owned_arrays(Job *job)
{
    if (!job->owned_arrays) {
        job->owned_arrays = array_map_new();
        array_map_link_prefix(job->owned_arrays, "", job->shared_data, "");
        job->shared_data = job->owned_arrays;
    }
    return job->owned_arrays;
}

/* Returns a job with its task and with empty subsets. */
static Job *create_job(const JobSpec *spec, const Model *model, const Dataset *dataset, const ArrayMap *shared_data)
{
    bool is_binary = strcmp(spec->relation, RELATION_ALL) != 0;
    StringList class_names = is_binary ? string_list_split(spec->relation, ";") : dataset_get_class_names(dataset);
    Job *job = g_new(Job, 1);
    *job = (Job){.spec = spec,
                 .model = model,
                 .dataset = dataset,
                 .shared_data = shared_data,
                 .pair_count = dataset_get_pair_count(dataset),
                 .task = {.class_names = class_names,
                          .class_count = is_binary ? 2 : string_list_get_count(class_names),
                          .is_binary = is_binary},
                 .ablation = ablation_from_spec(spec, model)};
    if (shared_data && *ablation_format_input_name(job->ablation))
        array_map_link_prefix(get_owned_arrays(job), "", shared_data, ablation_get_array_prefix(job->ablation));
    return job;
}

/* The label of pair i is labels[label_indices[i]]. A pair that has none of the task's classes is not trained on. */
static Subset create_subset(const Job *job, Split split, const Label *labels, const uint32_t *label_indices)
{
    Subset subset = {.pair_indices = g_new(uint32_t, job->pair_count), .labels = g_new(Label, job->pair_count)};
    for (uint32_t i = 0; i < job->pair_count; i++) {
        Label label = labels[label_indices[i]];
        if (job->pair_splits[i] == split && (split != SPLIT_TRAIN || label.class_mask)) {
            subset.pair_indices[subset.pair_count] = i;
            subset.labels[subset.pair_count++] = label;
        }
    }
    return subset;
}

Job *job_new(const JobSpec *spec, const Model *model, const Dataset *dataset, const ArrayMap *shared_data)
{
    Job *job = create_job(spec, model, dataset, shared_data);
    job->pair_splits = dataset_get_pair_splits(dataset, (size_t)spec->fold_index);
    if (job->ablation.train_fraction > 0)
        job->pair_splits = job->owned_splits =
            ablation_sample_documents(dataset, job->pair_splits, job->ablation.train_fraction, (uint64_t)spec->seed);
    if (!job->task.class_names[0])
        return job;
    const uint32_t *field_indices;
    const Array *sense_fields = dataset_get_sense_fields(dataset, &field_indices);
    g_autofree Label *labels = g_new(Label, sense_fields->row_count);
    for (size_t i = 0; i < sense_fields->row_count; i++)
        labels[i] = classification_task_get_label(&job->task, array_get_string(sense_fields, i));
    job->train = create_subset(job, SPLIT_TRAIN, labels, field_indices);
    job->dev = create_subset(job, SPLIT_DEV, labels, field_indices);
    job->test = create_subset(job, SPLIT_TEST, labels, field_indices);
    return job;
}

Job *job_new_for_prediction(const JobSpec *spec, const Model *model, const Dataset *dataset,
                            const ArrayMap *shared_data)
{
    Job *job = create_job(spec, model, dataset, shared_data);
    job->test = (Subset){.pair_indices = g_new(uint32_t, job->pair_count), .pair_count = job->pair_count};
    for (uint32_t i = 0; i < job->pair_count; i++)
        job->test.pair_indices[i] = i;
    return job;
}

void job_free(Job *job)
{
    if (!job)
        return;
    subset_clear(&job->train);
    subset_clear(&job->dev);
    subset_clear(&job->test);
    array_map_free(job->owned_arrays);
    g_free(job->owned_splits);
    g_free(job);
}

void job_add_artifact(Job *job, ContentId id, ArrayMap *arrays)
{
    g_autofree char *prefix = g_strdup_printf(PATH_SHARED "/%s/", id.text);
    array_map_link_prefix(get_owned_arrays(job), prefix, arrays, "");
    array_map_take_ownership(job->owned_arrays, arrays, (GDestroyNotify)array_map_free);
}

Pair job_get_pair(const Job *job, size_t pair_index)
{
    return ablation_apply_to_pair(job->ablation, dataset_get_unlabelled_pair(job->dataset, pair_index));
}

Subset job_get_subset(const Job *job, Split split)
{
    g_assert(split != SPLIT_NONE);
    return split == SPLIT_TRAIN ? job->train : split == SPLIT_DEV ? job->dev : job->test;
}

size_t job_get_size_setting(const Job *job, const char *name)
{
    return (size_t)row_get_integer(job->spec->fields, name);
}

double job_get_double_setting(const Job *job, const char *name)
{
    return row_get_double(job->spec->fields, name);
}

bool job_get_bool_setting(const Job *job, const char *name)
{
    return row_get_integer(job->spec->fields, name) != 0;
}

const Array *job_get_shared_array(const Job *job, const char *kind, const char *name)
{
    ContentId id = job_spec_get_input_id(job->spec, kind);
    const Array *array = array_map_find_array(job->shared_data, PATH_SHARED "/%s/%s", id.text, name);
    if (!array)
        g_error("the shared data has no array \"%s\" for %s_id", name, kind);
    return array;
}
