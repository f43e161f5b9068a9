/* Extends a dataset by test pairs of another, for a model that predicts only while it trains. */
#include <string.h>

#include "core/base/hash.h"
#include "data/dataset/dataset_internal.h"

/* Returns the strings of `array`, which it borrows. */
static GPtrArray *list_strings(const Array *array)
{
    GPtrArray *strings = g_ptr_array_sized_new((guint)array->row_count);
    for (size_t i = 0; i < array->row_count; i++)
        g_ptr_array_add(strings, (void *)array_get_string(array, i));
    return strings;
}

static void put_strings(Dataset *dataset, const char *name, const GPtrArray *strings)
{
    array_map_put_strings(dataset->arrays, name, (StringList)strings->pdata, strings->len);
}

static void store_texts(Dataset *extended, const Dataset *dataset, const Dataset *other, const Array *pair_indices,
                        const char *id_prefix)
{
    g_autoptr(GPtrArray) ids = list_strings(dataset->pair_ids), texts = list_strings(dataset->pair_texts);
    g_autoptr(GPtrArray) new_ids = g_ptr_array_new_with_free_func(g_free);
    size_t texts_per_pair = dataset->pair_texts->row_count / dataset->pair_count;
    size_t other_texts_per_pair = other->pair_texts->row_count / other->pair_count;
    for (size_t i = 0; i < pair_indices->row_count; i++) {
        size_t pair_index = ((const uint32_t *)pair_indices->data)[i];
        char *id = g_strconcat(id_prefix, dataset_get_pair_id(other, pair_index), nullptr);
        g_ptr_array_add(new_ids, id);
        g_ptr_array_add(ids, id);
        g_ptr_array_add(texts, id); /* the first text of a pair is its id */
        for (size_t k = 1; k < texts_per_pair; k++)
            g_ptr_array_add(texts,
                            (void *)(k < other_texts_per_pair
                                         ? array_get_string(other->pair_texts, other_texts_per_pair * pair_index + k)
                                         : ""));
    }
    put_strings(extended, PATH_ALL_EXAMPLES "/id", ids);
    put_strings(extended, DATASET_PAIR_TEXTS, texts);
}

static void store_senses(Dataset *extended, const Dataset *dataset)
{
    g_autoptr(GPtrArray) sense_fields = list_strings(dataset->sense_fields);
    uint32_t *sense_indices =
        array_map_allocate_array(extended->arrays, DATASET_SENSE_INDICES, ARRAY_U32, extended->pair_count, 0);
    memcpy(sense_indices, dataset->sense_indices->data, dataset->sense_indices->byte_count);
    for (size_t i = dataset->pair_count; i < extended->pair_count; i++)
        sense_indices[i] = sense_fields->len;
    g_ptr_array_add(sense_fields, "");
    put_strings(extended, DATASET_SENSE_FIELDS, sense_fields);
}

static void store_splits(Dataset *extended, const Dataset *dataset)
{
    size_t fold_count = dataset_get_fold_count(dataset);
    Split *splits =
        array_map_allocate_array(extended->arrays, DATASET_SPLITS, ARRAY_U8, fold_count, extended->pair_count);
    memset(splits, SPLIT_TEST, fold_count * extended->pair_count);
    for (size_t i = 0; i < fold_count; i++)
        memcpy(splits + i * extended->pair_count, dataset_get_pair_splits(dataset, i), dataset->pair_count);
}

Dataset *dataset_append_test_pairs(const Dataset *dataset, const Dataset *other, const Array *pair_indices,
                                   const char *id_prefix)
{
    Dataset *extended = dataset_new_empty();
    extended->id = content_id_from_hash(
        hash_add_string(hash_add_string(content_id_to_hash(dataset->id), other->id.text), id_prefix));
    extended->pair_count = dataset->pair_count + pair_indices->row_count;
    extended->class_names = dataset->class_names;
    array_map_put_array(extended->arrays, DATASET_FRAMES_HASH, ARRAY_U64, 1, 0,
                        &(uint64_t){dataset_get_frames_hash(dataset)});
    StringList extra_columns = dataset_get_extra_column_names(dataset);
    array_map_put_strings(extended->arrays, DATASET_EXTRA_COLUMNS, extra_columns, string_list_get_count(extra_columns));
    store_texts(extended, dataset, other, pair_indices, id_prefix);
    store_senses(extended, dataset);
    store_splits(extended, dataset);
    dataset_index_arrays(extended);
    return extended;
}
