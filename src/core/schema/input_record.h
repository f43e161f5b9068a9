/* The rows of /inputs, which record the content that jobs were trained on, and of /data, which records its paths. */
#pragma once

#include "core/schema/record.h"

typedef enum InputKind : uint8_t {
    INPUT_DATA,        /* stored as NAME: "pairs", "framenet", "frames", "treebank", "unlabelled:folds", ... */
    INPUT_VECTORS,     /* stored as "vectors:NAME" */
    INPUT_FEATURES,    /* "features:NAME" */
    INPUT_ENCODER,     /* "encoder:NAME" */
    INPUT_PROGRAM,     /* "program:NAME" */
    INPUT_PREDICTIONS, /* "predictions:NAME" */
    INPUT_REVISION,    /* "revision:NAME"; the hash is the revision number of a learner, artifact or component */
} InputKind;

typedef struct InputKey {
    InputKind kind;
    const char *name; /* interned when it is in a record */
} InputKey;

extern const ColumnCodec InputKey_codec;

#define INPUT_RECORD_COLUMNS(X)                                                                                        \
    X(key, "name", InputKey, COLUMN_REQUIRED)                                                                          \
    X(corpus, "corpus", ColumnString, COLUMN_SPARSE) /* with `corpora:`, the corpus that it is an input of */          \
    X(hash, "hash", ColumnContentId, COLUMN_REQUIRED)                                                                  \
    X(path, "path", ColumnString, COLUMN_REQUIRED)                                                                     \
    X(is_renewable, "renewable", ColumnBool, COLUMN_SPARSE)  /* a run may replace it, which makes old jobs stale */    \
    X(column_hashes, "parts", ColumnWordList, COLUMN_SPARSE) /* pairs: "COLUMN=HASH" for each corpus column */         \
    X(pair_count, "count", ColumnInteger, COLUMN_SPARSE)     /* pairs */                                               \
    X(is_untokenised, "untokenised", ColumnBool, COLUMN_OPTIONAL)          /* pairs: the text was left untokenised */  \
    X(has_other_tokeniser, "other_tokeniser", ColumnBool, COLUMN_OPTIONAL) /* pairs: ours would split some tokens */   \
    X(feature_count, "columns", ColumnInteger, COLUMN_SPARSE)              /* features */

typedef struct InputRecord {
    INPUT_RECORD_COLUMNS(RECORD_MEMBER)
    Row *options; /* how the input was read: the corpus options of "pairs", or the source of "frames" */
} InputRecord;

DECLARE_RECORD(InputRecord, input_record, INPUT_RECORD_SCHEMA)

/* Returns the stored form of `key`, such as "vectors:glove.txt". Interned. */
const char *input_key_format_text(InputKey key);
/* Returns the InputRecord of `inputs` with this `corpus`, `kind` and `name`, or nullptr. */
InputRecord *input_records_find_in_corpus(const GPtrArray *inputs, const char *corpus, InputKind kind,
                                          const char *name);
/* The same for the corpus "". */
InputRecord *input_records_find(const GPtrArray *inputs, InputKind kind, const char *name);
/* Sets the `hash` and `path` of that record, adding it to `inputs` if it is absent. Returns the record. */
InputRecord *input_records_put(GPtrArray *inputs, InputKind kind, const char *name, ContentId hash, const char *path);

/* Returns a new array with the records of `inputs` as a sweep with only `corpus` would have them: without its name. */
GPtrArray *input_records_select_corpus(const GPtrArray *inputs, const char *corpus);
/* The inverse: adds a copy of each record of `corpus_inputs` to `inputs`, as an input of `corpus`. */
void input_records_add_corpus(GPtrArray *inputs, const char *corpus, const GPtrArray *corpus_inputs);

/* One key under `data:`. A key with several files has one record for each, stored as "KEY:QUALIFIER": "pairs:train",
   "vectors:LABEL", "features:NAME". */
typedef struct DataOptionKey {
    const char *name, *qualifier; /* `qualifier` is "" if there is none */
} DataOptionKey;

extern const ColumnCodec DataOptionKey_codec;

#define DATA_OPTION_COLUMNS(X)                                                                                         \
    X(key, "key", DataOptionKey, COLUMN_REQUIRED)                                                                      \
    X(corpus, "corpus", ColumnString, COLUMN_SPARSE) /* as in InputRecord */                                           \
    X(value, "value", ColumnString, COLUMN_REQUIRED) /* a path is absolute */

typedef struct DataOption {
    DATA_OPTION_COLUMNS(RECORD_MEMBER)
    const char *location; /* "FILE:LINE" or "--set KEY" of a path, for error messages; not stored, may be nullptr */
    Row *other_fields;
} DataOption;

DECLARE_RECORD(DataOption, data_option, DATA_OPTION_SCHEMA)

/* Returns the DataOption of `options` with the corpus "", `name` and `qualifier` (nullptr for none), or nullptr. */
DataOption *data_options_find(const GPtrArray *options, const char *name, const char *qualifier);
/* Returns the value of that option, or "" if it is absent. */
const char *data_options_get_value(const GPtrArray *options, const char *name, const char *qualifier);
/* Sets the `value` of that option, adding it to `options` if it is absent. Returns the record. */
DataOption *data_options_put(GPtrArray *options, const char *name, const char *qualifier, const char *value);
/* Copies `option` into `options` as an option of `corpus`, replacing the value of one with the same key. */
void data_options_put_in_corpus(GPtrArray *options, const char *corpus, const DataOption *option);
/* Returns a new array with the options of `corpus`, without its name. */
GPtrArray *data_options_select_corpus(const GPtrArray *options, const char *corpus);
