/* The representation of a Dataset. Only this directory includes it. */
#pragma once

#include "core/schema/hdf5_paths.h"
#include "data/dataset/dataset.h"

/* The names in Dataset.arrays, besides examples/SPLIT/COLUMN. */
#define DATASET_SPLITS "splits"               /* (fold count, pair count) of Split */
#define DATASET_SENSE_FIELDS "sense_fields"   /* strings */
#define DATASET_SENSE_INDICES "sense_indices" /* (pair count): indices into DATASET_SENSE_FIELDS */
#define DATASET_CLASS_NAMES "class_names"     /* strings */
#define DATASET_PAIR_TEXTS "pair_texts"       /* strings; only after dataset_store_pair_texts */
#define DATASET_EXTRA_COLUMNS "extra_columns" /* strings: their names; likewise */
#define DATASET_FRAMES_HASH "frames_hash"     /* one uint64_t; likewise */

struct Dataset {
    ContentId id;
    size_t pair_count;
    StringList class_names;
    ArrayMap *arrays; /* everything that a worker requires */
    /* Elements of `arrays`, or nullptr where absent. dataset_index_arrays sets them. */
    const Array *splits, *pair_ids, *documents, *sense_fields, *sense_indices, *pair_texts;

    Corpus *corpus; /* or nullptr */
    bool owns_corpus;

    /* Set only by dataset_read. */
    InputRecord *input_record;
    const char *task_name;
    bool is_test_only;
};

/* Returns a dataset with no pairs and no arrays. */
Dataset *dataset_new_empty();
/* Updates the array pointers of `dataset` after arrays have been added. */
void dataset_index_arrays(Dataset *dataset);
