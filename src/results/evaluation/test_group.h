/* The test examples of one relation, with their labels and documents. */
#pragma once

#include "math/stats/runs.h"
#include "results/evaluation/evaluation_input.h"

/* In TestGroup.test_index_by_example: the example is not in the test set. */
constexpr uint32_t NOT_IN_TEST_SET = UINT32_MAX;

/* The systems that are tested on the same examples; only these can be compared. The key is the training corpus, the
   test corpus, the relation and the fold assignment. Fold assignments are excluded from model selection, since the dev
   examples of one are test examples of another. */
typedef struct TestGroup {
    const ExampleTable *examples;     /* of the test corpus */
    const char *corpus, *test_corpus; /* both "" without `corpora:` */
    bool is_transfer;                 /* `test_corpus` is under `test_on`, and is not the training corpus */
    size_t overlap_count;       /* its test examples that are not scored, because the training corpus has their text */
    size_t training_fold_count; /* 0 without folds. In a transfer, test_set.fold_count is always 0. */
    const char *relation;
    int64_t fold_seed; /* 0 without folds */
    const char *name;  /* the relation, followed by the corpora or the fold settings that vary; interned */
    TestSet test_set;
    bool is_sampled_by_example;      /* each example counts as a document, as the examples do not have two named ones */
    uint32_t *test_index_by_example; /* for each row of `examples`: its index in `test_set`, or NOT_IN_TEST_SET */
    uint32_t *test_split_indices;    /* without folds, the rows of `examples` that each job predicts */
    size_t test_split_count;
    GPtrArray *systems; /* System (run_index.h), which the RunIndex owns */
} TestGroup;

/* Returns the group, without systems, in which `spec` is tested on `test_corpus`: its own corpus or one of its targets.
   It borrows from `input`. The caller frees it. */
TestGroup *test_group_new(const EvaluationInput *input, const JobSpec *spec, const char *test_corpus);
/* Frees `group`. Accepts nullptr. */
void test_group_free(TestGroup *group);

/* Returns whether a job with `spec`, tested on `test_corpus`, belongs to `group`. */
bool test_group_matches_job(const TestGroup *group, const JobSpec *spec, const char *test_corpus);
/* Sets the columns of `row` that identify `group`: relation, test_set, corpus, test_corpus and an empty slice. */
void test_group_set_columns(const TestGroup *group, Row *row);

/* Returns the dev F1 or dev accuracy of `job`, by which the configurations in `group` are selected. */
static inline double test_group_get_dev_score(const TestGroup *group, const JobResult *job)
{
    return group->test_set.is_scored_by_accuracy ? job->dev_accuracy : job->dev_f1;
}
