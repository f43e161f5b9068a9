/* The state in which model components read their inputs. Only the coordinator reads input files; it converts them to
   arrays in the shared data, which is copied to every worker. */
#pragma once

#include "core/base/vocabulary.h"
#include "data/dataset/dataset.h"
#include "models/training/ablation.h"

/* The data option that contains the path of the sweep file. */
constexpr char SWEEP_PATH_OPTION[] = "sweep_file";
/* The start of the location of a value that comes from the command line instead of the sweep file. */
constexpr char OVERRIDE_LOCATION_PREFIX[] = "--set ";

typedef struct InputContext {
    /* Borrowed. */

    /* DataOption: the keys under `data:`. For prediction, those of the training run with the user's overrides. */
    const GPtrArray *data_options;
    const GPtrArray *stored_inputs; /* InputRecord: those of the results file */
    const Row *setting_locations;   /* "FILE:LINE" of each setting under `sweep:`; nullptr for prediction */
    const char *results_path;       /* for prediction: the results file, for error messages */
    GData **persistent_cache;       /* for prediction: like `cache`, but valid from one corpus to the next */

    /* Of the jobs whose inputs are read. The corpus already has its context, and still has a removed argument. */
    Ablation ablation;

    /* Owned. */

    GPtrArray *datasets; /* Dataset */
    Dataset *dataset;    /* the element of `datasets` that `prepare` and `restore` operate on */
    /* Arrays named "shared/ID/NAME" are also stored in the results file, once, and are loaded for prediction. */
    ArrayMap *shared_data;
    GPtrArray *inputs; /* InputRecord: see input_context_record_input */
    GString *summary;  /* lines to print at the start of a run */
    GData *cache;      /* a component's state between its calls; use g_datalist_set_data_full */
} InputContext;

/* Returns a context without datasets, which borrows both arguments. The caller frees it. */
InputContext *input_context_new(const GPtrArray *data_options, const GPtrArray *stored_inputs);
void input_context_free(InputContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputContext, input_context_free)

/* Takes ownership of `dataset` and makes it context->dataset. */
void input_context_add_dataset(InputContext *context, Dataset *dataset);
/* Returns the corpus of context->dataset. A component may tag its pairs. */
Corpus *input_context_get_corpus(const InputContext *context);
/* Sets the corpus paths and balances_mined_pairs of `options` from the data options of `context`. */
[[nodiscard]] Status input_context_get_dataset_options(const InputContext *context, DatasetOptions *options,
                                                       Error *err);

/* Returns the value of the data option `name` with `qualifier` (nullptr for none), or nullptr if it is absent or "". */
const char *input_context_find_option(const InputContext *context, const char *name, const char *qualifier);
/* Sets `*path` to that value. Rejects an absent option, with a message that specifies `component_name`, and a path from
   the sweep file that is not readable. */
[[nodiscard]] Status input_context_require_path(const InputContext *context, const char *name, const char *qualifier,
                                                const char *component_name, const char **path, Error *err);
/* Returns "FILE:LINE" of the setting `name`, or the path of the sweep file if it has its default value. */
const char *input_context_get_setting_location(const InputContext *context, const char *name);

/* Records the content `hash` and `path` of an input. A run or a merge is rejected if the results file has another hash
   for this `kind` and `name`. Returns the record, which `context` owns, so that the caller can set its other members.
 */
InputRecord *input_context_record_input(InputContext *context, InputKind kind, const char *name, uint64_t hash,
                                        const char *path);

/* For `restore`: validates the array "shared/ID/NAME" that was loaded from the results file, as array_map_require_array
   does, and sets `*array` (if not nullptr) to it. The error message specifies the file and the HDF5 path. */
[[nodiscard]] Status input_context_require_shared_array(InputContext *context, ContentId id, const char *name,
                                                        ArrayType type, size_t row_count, size_t column_count,
                                                        const Array **array, Error *err);
/* For `restore`: sets `*vocabulary` to the words of the string vector "shared/ID/NAME", with their stored indices.
   Rejects an absent or mistyped array, and duplicate words. The caller frees the result. */
[[nodiscard]] Status input_context_load_vocabulary(InputContext *context, ContentId id, const char *name,
                                                   Vocabulary **vocabulary, Error *err);

/* Returns "shared/ID/NAME", interned. With the `name` "", it is the prefix of all arrays of `id`. */
const char *shared_array_get_path(ContentId id, const char *name);
/* Returns a vocabulary of the string vector `words`, which may be nullptr for an empty one. The caller frees it. */
Vocabulary *vocabulary_new_from_array(const Array *words);
