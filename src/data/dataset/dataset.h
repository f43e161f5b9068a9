/* One corpus as the input of jobs: the id, senses and split of each pair, in every fold.

   The coordinator reads a dataset from its corpus and exports it to the shared data. Each worker opens that copy, which
   has no Corpus. */
#pragma once

#include "core/base/array_map.h"
#include "core/schema/input_record.h"
#include "data/corpus/corpus_source.h"

/* The name of a dataset's InputRecord, and the KIND of the job field KIND_id that contains its id. */
constexpr char DATASET_INPUT_NAME[] = "pairs";

typedef struct Dataset Dataset;

typedef struct DatasetOptions {
    CorpusSource source;
    /* Whether to subsample mined dev and test pairs until every sense has as many as the rarest. */
    bool balances_mined_pairs;
    /* The corpus is only tested on: it has no folds, and all its pairs are test pairs if it has no splits. */
    bool is_test_only;
    bool is_test_only_without_training_pairs; /* the same if no pair can be a training pair */
    size_t fold_count;                        /* 0 keeps the corpus's own split */
    uint64_t fold_seed;
    const char *fold_count_location, *sweep_path; /* for error messages */
} DatasetOptions;

/* Reads the corpus of `options`, assigns its pairs to splits, and removes from train and dev each pair whose texts also
   occur in a later split. Appends a description to `summary`. The caller frees `*dataset`, which owns the corpus. */
[[nodiscard]] Status dataset_read(const DatasetOptions *options, GString *summary, Dataset **dataset, Error *err);
/* Reads only the corpus of `options`, without assigning splits, and sets `*id` to the id that its dataset has. The
   caller frees `*corpus`. */
[[nodiscard]] Status dataset_read_corpus(const DatasetOptions *options, Corpus **corpus, ContentId *id, Error *err);

/* Returns a dataset of pairs to predict, with no id, senses or splits. It borrows `corpus`. `class_names` are the
   classes of `relation: all` in the training run. */
Dataset *dataset_new_unlabelled(Corpus *corpus, StringList class_names);
/* Returns the dataset `id` that dataset_export_arrays added to `shared_data`, which it borrows. */
Dataset *dataset_new_from_shared_data(const ArrayMap *shared_data, ContentId id);
/* Returns the dataset `id` of a results file, for scoring predictions. It borrows `examples`, which are those of a
   validated SweepRecord. If `fold_count` is 0, the splits are those of the examples. Otherwise every pair is a training
   pair in every fold until dataset_assign_split is called. */
Dataset *dataset_new_from_examples(const ArrayMap *examples, ContentId id, StringList class_names, size_t fold_count);
/* For a dataset from dataset_new_from_examples: moves the `index_count` pairs at `pair_indices` to `split` in fold
   `fold_index`. Returns false if an index is out of range. */
[[nodiscard]] bool dataset_assign_split(Dataset *dataset, size_t fold_index, Split split, const uint32_t *pair_indices,
                                        size_t index_count);

void dataset_free(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

/* Returns the hash of the corpus's texts, senses, splits, documents and pair ids: the pairs_id of its jobs. */
ContentId dataset_get_id(const Dataset *dataset);
/* Returns the corpus, or nullptr for a dataset from shared data or stored examples. */
Corpus *dataset_get_corpus(const Dataset *dataset);
size_t dataset_get_pair_count(const Dataset *dataset);
/* Returns the number of split assignments: the number of folds, or 1 without cross-validation. */
size_t dataset_get_fold_count(const Dataset *dataset);
/* Returns the split of each pair in fold `fold_index`, with SPLIT_NONE for a pair that was removed as a duplicate. */
const Split *dataset_get_pair_splits(const Dataset *dataset, size_t fold_index);
/* Returns the classes of `relation: all`: the classes of the corpus that occur, in byte order. Interned. */
StringList dataset_get_class_names(const Dataset *dataset);

/* The next five functions require a dataset that is not from dataset_new_unlabelled. */

/* Returns the id of the pair at `pair_index`. */
const char *dataset_get_pair_id(const Dataset *dataset, size_t pair_index);
/* Returns the document of the pair at `pair_index`, or "". */
const char *dataset_get_pair_document(const Dataset *dataset, size_t pair_index);
/* Returns the sense field of the pair at `pair_index`. */
const char *dataset_get_pair_senses(const Dataset *dataset, size_t pair_index);
/* Returns a string vector that contains every sense field, so that each distinct one can be parsed once. Sets
   `*field_indices` (pair count) to the index of each pair's field in it. */
const Array *dataset_get_sense_fields(const Dataset *dataset, const uint32_t **field_indices);
/* Links the arrays that a results file stores under /examples into `examples`, with `prefix` instead of "examples/". */
void dataset_link_examples(const Dataset *dataset, const char *prefix, ArrayMap *examples);

/* The next four functions require a dataset from dataset_read. */

/* Returns whether either option of DatasetOptions has made the corpus test-only. */
bool dataset_is_test_only(const Dataset *dataset);
/* Returns the record for /inputs, which `dataset` owns. */
const InputRecord *dataset_get_input_record(const Dataset *dataset);
/* Returns the kind of pair, for titles: "pseudo-implicit" if the test pairs were mined, and otherwise "". */
const char *dataset_get_task_name(const Dataset *dataset);
/* Links the arrays of `dataset` into `shared_data`, for dataset_new_from_shared_data. `dataset` must outlive that use.
 */
void dataset_export_arrays(const Dataset *dataset, ArrayMap *shared_data);

/* Copies the texts and frames of the corpus into the arrays of `dataset`, for external code that runs on a worker; does
   nothing the second time. Call it before a component can tag the corpus, so that the input of external code does not
   depend on the other models of the sweep. The remaining functions require this call. */
void dataset_store_pair_texts(Dataset *dataset);
/* Returns the stored pair at `pair_index`, with the senses "" and SPLIT_NONE. `dataset` owns its strings. */
Pair dataset_get_unlabelled_pair(const Dataset *dataset, size_t pair_index);
/* Returns the names of the stored pairs' extra fields. Interned. */
StringList dataset_get_extra_column_names(const Dataset *dataset);
/* Returns whether the stored pairs have frames. */
bool dataset_has_frames(const Dataset *dataset);
/* Returns the hash of the stored frames, which the id of `dataset` excludes; 0 if there are none. */
uint64_t dataset_get_frames_hash(const Dataset *dataset);
/* Returns a copy of `dataset` with further test pairs at its end, without senses: those at `pair_indices` (a U32
   vector) of `other`. Their ids are prefixed by `id_prefix`. The copy has no corpus and no examples besides the ids. */
Dataset *dataset_append_test_pairs(const Dataset *dataset, const Dataset *other, const Array *pair_indices,
                                   const char *id_prefix);
