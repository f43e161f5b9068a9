/* Access to a dataset, and the datasets that are views of existing arrays. dataset_reader.c builds one from a corpus.
 */
#include <string.h>

#include "data/dataset/dataset_internal.h"
#include "data/dataset/tokenisation.h"

Dataset *dataset_new_empty()
{
    Dataset *dataset = g_new(Dataset, 1);
    *dataset = (Dataset){.arrays = array_map_new(), .task_name = ""};
    return dataset;
}

void dataset_free(Dataset *dataset)
{
    if (!dataset)
        return;
    if (dataset->owns_corpus)
        corpus_free(dataset->corpus);
    input_record_free(dataset->input_record);
    array_map_free(dataset->arrays);
    g_free(dataset);
}

void dataset_index_arrays(Dataset *dataset)
{
    dataset->splits = array_map_find_array(dataset->arrays, DATASET_SPLITS);
    dataset->pair_ids = array_map_find_array(dataset->arrays, PATH_ALL_EXAMPLES "/id");
    dataset->documents = array_map_find_array(dataset->arrays, PATH_ALL_EXAMPLES "/doc");
    dataset->sense_fields = array_map_find_array(dataset->arrays, DATASET_SENSE_FIELDS);
    dataset->sense_indices = array_map_find_array(dataset->arrays, DATASET_SENSE_INDICES);
    dataset->pair_texts = array_map_find_array(dataset->arrays, DATASET_PAIR_TEXTS);
}

Dataset *dataset_new_unlabelled(Corpus *corpus, StringList class_names)
{
    Dataset *dataset = dataset_new_empty();
    dataset->corpus = corpus;
    dataset->pair_count = corpus->pair_count;
    dataset->class_names = string_list_intern(class_names);
    return dataset;
}

static const char *get_export_prefix(ContentId id)
{
    return string_intern_printf("datasets/%s/", id.text);
}

void dataset_export_arrays(const Dataset *dataset, ArrayMap *shared_data)
{
    array_map_link_prefix(shared_data, get_export_prefix(dataset->id), dataset->arrays, "");
    const Array *unsplit_tokens = array_map_find_array(dataset->arrays, "%s", UNSPLIT_TOKENS_ARRAY);
    if (unsplit_tokens)
        array_map_link_array(shared_data,
                             string_intern_printf(PATH_SHARED "/%s/%s", dataset->id.text, UNSPLIT_TOKENS_ARRAY),
                             unsplit_tokens);
}

Dataset *dataset_new_from_shared_data(const ArrayMap *shared_data, ContentId id)
{
    Dataset *dataset = dataset_new_empty();
    array_map_link_prefix(dataset->arrays, "", shared_data, get_export_prefix(id));
    dataset_index_arrays(dataset);
    g_assert(dataset->pair_ids);
    dataset->id = id;
    dataset->pair_count = dataset->pair_ids->row_count;

    const Array *stored_names = array_map_find_array(dataset->arrays, DATASET_CLASS_NAMES);
    g_autofree const char **names = g_new0(const char *, stored_names->row_count + 1);
    for (size_t i = 0; i < stored_names->row_count; i++)
        names[i] = array_get_string(stored_names, i);
    dataset->class_names = string_list_intern(names);
    return dataset;
}

/* The column examples/all/split is not used, because a run removes from dev the pairs that are also in test. Each list
   of ids is in corpus order. */
static void assign_stored_split(const Dataset *dataset, Split split, Split *pair_splits)
{
    const Array *ids = array_map_find_array(dataset->arrays, PATH_EXAMPLES "/%s/id", split_get_name(split));
    for (size_t pair_index = 0, i = 0; ids && pair_index < dataset->pair_count && i < ids->row_count; pair_index++) {
        if (strcmp(dataset_get_pair_id(dataset, pair_index), array_get_string(ids, i)) == 0) {
            pair_splits[pair_index] = split;
            i++;
        }
    }
}

Dataset *dataset_new_from_examples(const ArrayMap *examples, ContentId id, StringList class_names, size_t fold_count)
{
    Dataset *dataset = dataset_new_empty();
    ArrayMap *arrays = dataset->arrays;
    array_map_link_prefix(arrays, PATH_EXAMPLES "/", examples, PATH_EXAMPLES "/");
    const Array *senses = array_map_find_array(examples, PATH_ALL_EXAMPLES "/sense");
    size_t pair_count = dataset->pair_count = senses->row_count;
    dataset->id = id;
    dataset->class_names = string_list_intern(class_names);

    array_map_link_array(arrays, DATASET_SENSE_FIELDS, senses);
    uint32_t *sense_indices = array_map_allocate_array(arrays, DATASET_SENSE_INDICES, ARRAY_U32, pair_count, 0);
    for (uint32_t i = 0; i < pair_count; i++)
        sense_indices[i] = i;
    Split *splits = array_map_allocate_array(arrays, DATASET_SPLITS, ARRAY_U8, MAX(fold_count, 1), pair_count);
    memset(splits, SPLIT_TRAIN, MAX(fold_count, 1) * pair_count);
    dataset_index_arrays(dataset);
    if (!fold_count) {
        assign_stored_split(dataset, SPLIT_DEV, splits);
        assign_stored_split(dataset, SPLIT_TEST, splits);
    }
    return dataset;
}

bool dataset_assign_split(Dataset *dataset, size_t fold_index, Split split, const uint32_t *pair_indices,
                          size_t index_count)
{
    Split *pair_splits = (Split *)dataset_get_pair_splits(dataset, fold_index);
    for (size_t i = 0; i < index_count; i++) {
        if (pair_indices[i] >= dataset->pair_count)
            return false;
        pair_splits[pair_indices[i]] = split;
    }
    return true;
}

ContentId dataset_get_id(const Dataset *dataset)
{
    return dataset->id;
}

Corpus *dataset_get_corpus(const Dataset *dataset)
{
    return dataset->corpus;
}

size_t dataset_get_pair_count(const Dataset *dataset)
{
    return dataset->pair_count;
}

size_t dataset_get_fold_count(const Dataset *dataset)
{
    return dataset->splits ? dataset->splits->row_count : 1;
}

const Split *dataset_get_pair_splits(const Dataset *dataset, size_t fold_index)
{
    g_assert(dataset->splits && fold_index < dataset->splits->row_count);
    return (const Split *)dataset->splits->data + fold_index * dataset->pair_count;
}

StringList dataset_get_class_names(const Dataset *dataset)
{
    return dataset->class_names;
}

const char *dataset_get_pair_id(const Dataset *dataset, size_t pair_index)
{
    return array_get_string(dataset->pair_ids, pair_index);
}

const char *dataset_get_pair_senses(const Dataset *dataset, size_t pair_index)
{
    return array_get_string(dataset->sense_fields, ((const uint32_t *)dataset->sense_indices->data)[pair_index]);
}

const Array *dataset_get_sense_fields(const Dataset *dataset, const uint32_t **field_indices)
{
    *field_indices = dataset->sense_indices->data;
    return dataset->sense_fields;
}

void dataset_link_examples(const Dataset *dataset, const char *prefix, ArrayMap *examples)
{
    array_map_link_prefix(examples, prefix, dataset->arrays, PATH_EXAMPLES "/");
}

bool dataset_is_test_only(const Dataset *dataset)
{
    return dataset->is_test_only;
}

const InputRecord *dataset_get_input_record(const Dataset *dataset)
{
    return dataset->input_record;
}

const char *dataset_get_task_name(const Dataset *dataset)
{
    return dataset->task_name;
}
