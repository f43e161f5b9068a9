/* The copy of a corpus's texts and frames that external code reads on a worker. */
#include <string.h>

#include "core/base/hash.h"
#include "data/dataset/dataset_internal.h"

/* The strings of one pair in DATASET_PAIR_TEXTS. */
enum {
    TEXT_ID,
    TEXT_DOCUMENT,
    TEXT_ARG1,
    TEXT_ARG2,
    TEXT_FRAMES1,
    TEXT_FRAMES2,
    TEXT_RAW1,
    TEXT_RAW2,
    TEXT_SENTENCE1,
    TEXT_SENTENCE2,
    TEXT_EXTRA_FIELDS,
    TEXT_COUNT
};

void dataset_store_pair_texts(Dataset *dataset)
{
    if (dataset->pair_texts)
        return;
    const Corpus *corpus = dataset->corpus;
    g_autofree const char **texts = g_new(const char *, TEXT_COUNT * corpus->pair_count);
    uint64_t frames_hash = 0;
    for (size_t i = 0; i < corpus->pair_count; i++) {
        const Pair *pair = &corpus->pairs[i];
        const char *pair_texts[TEXT_COUNT] = {pair->id,           pair->document,    pair->text[0],
                                              pair->text[1],      pair->frames[0],   pair->frames[1],
                                              pair->raw_text[0],  pair->raw_text[1], pair->sentences[0],
                                              pair->sentences[1], pair->extra_fields};
        memcpy(texts + TEXT_COUNT * i, pair_texts, sizeof pair_texts);
        frames_hash = hash_add_string(hash_add_string(frames_hash, pair->frames[0]), pair->frames[1]);
    }
    array_map_put_strings(dataset->arrays, DATASET_PAIR_TEXTS, texts, TEXT_COUNT * corpus->pair_count);
    array_map_put_strings(dataset->arrays, DATASET_EXTRA_COLUMNS, corpus->extra_column_names,
                          string_list_get_count(corpus->extra_column_names));
    array_map_put_array(dataset->arrays, DATASET_FRAMES_HASH, ARRAY_U64, 1, 0,
                        &(uint64_t){corpus->has_frames ? frames_hash : 0});
    dataset_index_arrays(dataset);
}

Pair dataset_get_unlabelled_pair(const Dataset *dataset, size_t pair_index)
{
    const char *texts[TEXT_COUNT];
    for (size_t i = 0; i < TEXT_COUNT; i++)
        texts[i] = array_get_string(dataset->pair_texts, TEXT_COUNT * pair_index + i);
    return (Pair){.id = texts[TEXT_ID],
                  .document = texts[TEXT_DOCUMENT],
                  .senses = "",
                  .text = {texts[TEXT_ARG1], texts[TEXT_ARG2]},
                  .frames = {texts[TEXT_FRAMES1], texts[TEXT_FRAMES2]},
                  .raw_text = {texts[TEXT_RAW1], texts[TEXT_RAW2]},
                  .sentences = {texts[TEXT_SENTENCE1], texts[TEXT_SENTENCE2]},
                  .extra_fields = texts[TEXT_EXTRA_FIELDS],
                  .split = SPLIT_NONE};
}

/* An extended dataset has its documents only among the texts. */
const char *dataset_get_pair_document(const Dataset *dataset, size_t pair_index)
{
    return dataset->documents ? array_get_string(dataset->documents, pair_index)
                              : dataset_get_unlabelled_pair(dataset, pair_index).document;
}

StringList dataset_get_extra_column_names(const Dataset *dataset)
{
    const Array *stored_names = array_map_find_array(dataset->arrays, DATASET_EXTRA_COLUMNS);
    StringList names = nullptr;
    for (size_t i = 0; i < stored_names->row_count; i++)
        names = string_list_append(names, array_get_string(stored_names, i));
    return names;
}

uint64_t dataset_get_frames_hash(const Dataset *dataset)
{
    return *(const uint64_t *)array_map_get_data(dataset->arrays, DATASET_FRAMES_HASH);
}

bool dataset_has_frames(const Dataset *dataset)
{
    return dataset_get_frames_hash(dataset) != 0;
}
