/* The attributes of a results file's root group: the top-level keys of the latest sweep, and how it was run. */
#pragma once

#include "core/schema/keep_weights.h"
#include "core/schema/threshold_rule.h"

constexpr char PROGRAM_NAME[] = "discosweep";
constexpr int64_t FORMAT_VERSION = 2;

/* The declared family of comparisons: system_a[i] against system_b[i], each "MODEL", "MODEL:KEY=VALUE,..." or "chance".
   Empty for the default family. Stored as one line "A<tab>B" for each comparison. */
typedef struct ComparisonList {
    StringList system_a, system_b;
} ComparisonList;

/* texts[i] replaces names[i] in reports for people. Stored as one line "NAME<tab>TEXT" for each name. */
typedef struct DisplayNames {
    StringList names, texts;
} DisplayNames;

/* The score that is selected on, shown and tested. Stored as "macro_f1" or "accuracy". */
typedef enum ScoreMetric : uint8_t {
    METRIC_F1, /* of the positive class, or macro-F1 for `relation: all` */
    METRIC_ACCURACY,
} ScoreMetric;

/* Shard `index` (from 0) of `count`; `count` is 0 for a complete sweep. Stored as "INDEX/COUNT" or "". */
typedef struct Shard {
    size_t index, count;
} Shard;

extern const ColumnCodec ComparisonList_codec, DisplayNames_codec, ScoreMetric_codec, Shard_codec;

/* A key that the sweep file leaves at its default is 0 or "". */
#define SWEEP_METADATA_COLUMNS(X)                                                                                      \
    X(program, "program", ColumnString, COLUMN_REQUIRED) /* PROGRAM_NAME */                                            \
    X(format_version, "format_version", ColumnInteger, COLUMN_REQUIRED)                                                \
    X(version, "version", ColumnString, COLUMN_REQUIRED)                                                               \
    X(libraries, "libraries", ColumnString, COLUMN_OPTIONAL)                                                           \
    X(sweep_file_text, "sweep_file", ColumnString, COLUMN_OPTIONAL)                                                    \
    X(overrides_text, "overrides", ColumnString, COLUMN_OPTIONAL) /* the --set arguments, for display */               \
    X(group_by, "by", ColumnWordList, COLUMN_REQUIRED) /* settings reported separately, never selected on dev */       \
    X(comparisons, "compare", ComparisonList, COLUMN_REQUIRED)                                                         \
    X(margin, "margin", ColumnDouble, COLUMN_REQUIRED) /* equivalence margin, as a fraction of F1 */                   \
    X(alpha, "alpha", ColumnDouble, COLUMN_REQUIRED)                                                                   \
    X(threshold_rule, "threshold_rule", ThresholdRule, COLUMN_OPTIONAL)                                                \
    X(metric, "metric", ScoreMetric, COLUMN_OPTIONAL)                                                                  \
    X(slice_names, "slices", ColumnSemicolonList, COLUMN_OPTIONAL)                                                     \
    X(display_names, "display_names", DisplayNames, COLUMN_OPTIONAL)                                                   \
    X(test_name, "test", ColumnString, COLUMN_REQUIRED)                                                                \
    X(correction_name, "correction", ColumnString, COLUMN_REQUIRED)                                                    \
    X(keep_weights, "keep_weights", KeepWeights, COLUMN_REQUIRED)                                                      \
    X(time_limit_seconds, "time_limit", ColumnDouble, COLUMN_REQUIRED)                                                 \
    X(search_budget, "budget", ColumnInteger, COLUMN_REQUIRED) /* configurations to sample; 0 for the full grid */     \
    X(is_racing, "racing", ColumnBool, COLUMN_REQUIRED)                                                                \
    X(search_seed, "search_seed", ColumnInteger, COLUMN_REQUIRED)                                                      \
    X(search_description, "search", ColumnString, COLUMN_REQUIRED) /* for the methods paragraph */                     \
    X(is_searching, "searching", ColumnBool, COLUMN_REQUIRED)      /* racing or `seed: auto` has rounds left */        \
    X(max_seed_count, "max_seeds", ColumnInteger, COLUMN_OPTIONAL) /* 0 unless the sweep has `seed: auto` */           \
    X(classes, "classes", ColumnSemicolonList, COLUMN_REQUIRED)    /* of `relation: all`, in probability order */      \
    X(task, "task", ColumnString, COLUMN_REQUIRED)                 /* the kind of pair, such as "implicit" */          \
    X(conventions, "conventions", ColumnString, COLUMN_REQUIRED)   /* how the corpus was read, as a phrase */          \
    X(shard, "shard", Shard, COLUMN_REQUIRED)

typedef struct SweepMetadata {
    SWEEP_METADATA_COLUMNS(RECORD_MEMBER)
    Row *user_attributes;
} SweepMetadata;

DECLARE_RECORD(SweepMetadata, sweep_metadata, SWEEP_METADATA_SCHEMA)

/* Returns the stored name of `metric`. */
const char *score_metric_get_name(ScoreMetric metric);
/* Sets `*metric` from its stored name, or "f1". Returns STATUS_BAD_INPUT for any other `name`. */
[[nodiscard]] Status score_metric_parse_name(const char *name, ScoreMetric *metric, Error *err);

/* Returns "INDEX/COUNT", or "" if `shard.count` is 0. Interned. */
const char *shard_format_text(Shard shard);
