/* The names of the groups and datasets of a results file, without a leading slash. docs/results.md specifies them.
   They are macros so that adjacent literals concatenate: PATH_WEIGHTS "/". */
#pragma once

/* Tables: groups of equal-length vectors. */
#define PATH_JOBS "jobs"
#define PATH_FAILURES "failures"
#define PATH_PLAN "plan"
#define PATH_INPUTS "inputs"
#define PATH_DATA "data"
#define PATH_CORPORA "corpora"
#define PATH_DECLARED "declared"
#define PATH_ASSIGNED "assigned"
#define PATH_ANALYSES "history"
#define PATH_TESTS "tests"
#define PATH_SUMMARY "summary"

/* examples/SPLIT/COLUMN, where SPLIT is "dev", "test" or "all"; with `corpora:`, examples/CORPUS/SPLIT/COLUMN. */
#define PATH_EXAMPLES "examples"
#define PATH_ALL_EXAMPLES PATH_EXAMPLES "/all"
/* Further columns of that table: one for each name under `slices:`, and one in each named corpus. */
#define COLUMN_SLICE_PREFIX "slice_"
#define COLUMN_TEXT_HASH "text_hash"

/* runs/JOB_ID contains the groups below; shared/CONTENT_ID contains the arrays of one input or artifact. */
#define PATH_RUNS "runs"
#define PATH_SHARED "shared"

/* Relative to runs/JOB_ID. The first three contain "dev" and "test". */
#define PATH_PREDICTIONS "predictions"
#define PATH_EXAMPLE_INDICES "rows"
#define PATH_EXAMPLE_IDS "ids"
#define PATH_HISTORY "history"
#define PATH_WEIGHTS "weights"
